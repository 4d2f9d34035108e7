package repairkit;

import java.util.Map;
import org.junit.runner.Description;
import org.junit.runner.Request;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;
import org.junit.runner.notification.RunNotifier;
import org.junit.runner.notification.StoppedByUserException;

/** Runs tests of JUnit 3 and 4, which it knows by their display names. */
public final class Junit4 implements Worker.Runner {
    @Override
    public void run(Class<?> owner, Map<String, Integer> tests, Worker.Trial trial) {
        Filter chosen = new Filter() {
            @Override
            public boolean shouldRun(Description it) {
                return tests.containsKey(selector(it)) || it.getChildren().stream().anyMatch(this::shouldRun);
            }

            @Override
            public String describe() {
                return "the chosen tests";
            }
        };
        RunNotifier notifier = new RunNotifier();
        notifier.addListener(new RunListener() {
            @Override
            public void testStarted(Description test) {
                trial.start(tests.get(selector(test)));
            }

            @Override
            public void testFailure(Failure failure) {
                trial.fail(failure.getException());
                notifier.pleaseStop();
            }
        });
        try {
            Request.aClass(owner).filterWith(chosen).getRunner().run(notifier);
        } catch (StoppedByUserException atFirstFailure) {
            return;
        }
    }

    private static String selector(Description test) {
        return test.getDisplayName().replaceAll("\\p{Cc}", " ");
    }
}
