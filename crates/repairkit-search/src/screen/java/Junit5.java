package repairkit;

import java.util.Map;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs tests of the JUnit Platform, which it knows by their unique ids. */
public final class Junit5 implements Worker.Runner {
    @Override
    public void run(Class<?> owner, Map<String, Integer> tests, Worker.Trial trial) {
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
        tests.keySet().forEach(id -> request.selectors(DiscoverySelectors.selectUniqueId(id)));
        LauncherFactory.create().execute(request.build(), new TestExecutionListener() {
            @Override
            public void executionStarted(TestIdentifier test) {
                trial.start(tests.get(test.getUniqueId()));
            }

            @Override
            public void executionFinished(TestIdentifier test, TestExecutionResult result) {
                if (result.getStatus() == TestExecutionResult.Status.FAILED) {
                    trial.fail(result.getThrowable().orElse(null));
                }
            }
        });
    }
}
