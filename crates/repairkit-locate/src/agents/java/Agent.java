package repairkit;

import java.lang.instrument.Instrumentation;

/** What a project's probes and its test runner call. */
public final class Agent {
    /** The time of each probe's last hit, on a clock that is the first element and counts hits. */
    public static long[] hits;
    private static Runners runners;

    public static void premain(String settings, Instrumentation instrumentation) throws Exception {
        Tracer tracer = new Tracer(settings);
        runners = new Runners(tracer);
        instrumentation.addTransformer(tracer);
    }

    /** Is given the names and the values of the variables that a watched line reads, in turn. */
    public static void see(int probe, Object[] variables) {
        Values.see(probe, variables);
    }

    /** Is given the name, the first and the last argument of each call that a runner makes to its listeners. */
    public static void tell(String method, Object first, Object last) {
        try {
            runners.hear(method, first, last);
        } catch (ReflectiveOperationException error) {
            error.printStackTrace();
        }
    }
}
