package repairkit;

import java.io.IOException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Listens to JUnit 4 and 5 and to TestNG, whoever launches them. Their classes are in other loaders, so it uses reflection. */
final class Runners {
    private static final List<String> NOTIFIERS = Arrays.asList(
            "org/junit/runner/notification/RunNotifier", "org/junit/platform/launcher/core/ExecutionListenerAdapter",
            "org/testng/internal/Invoker", "org/testng/internal/TestListenerHelper");
    private static final List<String> EVENTS = Arrays.asList(
            "fireTestStarted", "fireTestFailure", "fireTestFinished", "executionStarted", "executionFinished", "runTestListeners");
    private static final int TESTNG_FAILURE = 2, TESTNG_STARTED = 16;

    private final Tracer tracer;
    /** The platform may run the tests of another runner, and both then report them. */
    private volatile boolean isPlatform;

    Runners(Tracer tracer) {
        this.tracer = tracer;
    }

    /** The class with a call to the agent at the start of each event's method, or null if it has none. */
    static byte[] hook(String name, byte[] bytes) throws IOException {
        return NOTIFIERS.contains(name) ? Hooks.add(bytes, EVENTS) : null;
    }

    void hear(String method, Object subject, Object result) throws ReflectiveOperationException {
        if (method.startsWith("execution")) {
            isPlatform = true;
            hearPlatform(method, subject, result);
        } else if (isPlatform) {
            return;
        } else if (method.equals("runTestListeners")) {
            hearTestNg(subject);
        } else if (method.equals("fireTestStarted")) {
            String owner = (String) get(subject, "getClassName");
            String name = owner + "." + get(subject, "getMethodName");
            tracer.start(subject, "junit4", owner, name, (String) get(subject, "getDisplayName"));
        } else if (method.equals("fireTestFailure")) {
            tracer.fail(get(subject, "getDescription"), (Throwable) get(subject, "getException"));
        } else {
            tracer.end(subject);
        }
    }

    private void hearPlatform(String method, Object test, Object result) throws ReflectiveOperationException {
        if (!(Boolean) get(test, "isTest")) {
            return;
        }
        if (method.equals("executionStarted")) {
            String owner = classOf(test);
            String name = owner + "." + get(test, "getLegacyReportingName");
            tracer.start(test, "junit5", owner, name, get(test, "getUniqueId").toString());
            return;
        }
        if (get(result, "getStatus").toString().equals("FAILED")) {
            tracer.fail(test, (Throwable) ((Optional<?>) get(result, "getThrowable")).orElse(null));
        }
        tracer.end(test);
    }

    /** A test's start and its end need not be told by the same object, but they are on the same thread. */
    private void hearTestNg(Object result) throws ReflectiveOperationException {
        String owner = (String) get(get(result, "getTestClass"), "getName");
        String method = (String) get(get(result, "getMethod"), "getMethodName");
        Object key = Arrays.asList(owner, method, Thread.currentThread());
        int status = (Integer) get(result, "getStatus");
        if (status == TESTNG_STARTED) {
            tracer.start(key, "testng", owner, owner + "." + method, method);
            return;
        }
        if (status == TESTNG_FAILURE) {
            tracer.fail(key, (Throwable) get(result, "getThrowable"));
        }
        tracer.end(key);
    }

    /** The expected and the actual value, whole, if the error is one of JUnit's that has them. */
    static List<String> compared(Throwable error) {
        try {
            return Arrays.asList(text(get(error, "getExpected")), text(get(error, "getActual")));
        } catch (ReflectiveOperationException | RuntimeException hasNone) {
            return null;
        }
    }

    private static String text(Object value) throws ReflectiveOperationException {
        return (String) (value instanceof String ? value : get(value, "getStringRepresentation"));
    }

    private static String classOf(Object test) throws ReflectiveOperationException {
        for (Object node = test; node != null; node = ((Optional<?>) get(node, "getParent")).orElse(null)) {
            Object source = ((Optional<?>) get(node, "getSource")).orElse(null);
            if (source != null && source.getClass().getSimpleName().matches("(Class|Method)Source")) {
                return (String) get(source, "getClassName");
            }
        }
        return "";
    }

    private static Object get(Object object, String getter) throws ReflectiveOperationException {
        Method method = object.getClass().getMethod(getter);
        method.setAccessible(true);
        return method.invoke(object);
    }
}
