package repairkit;

import java.io.File;
import java.lang.instrument.Instrumentation;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.function.BiConsumer;

/** The only class that a project's code can see. The tracer and its libraries have a loader of their own. */
public final class Agent {
    /** JaCoCo's store of probes. */
    public static Object probes;
    /** Is given the name and the arguments of each call that JUnit makes to its listeners. */
    public static BiConsumer<String, Object[]> listener;

    public static void premain(String ignored, Instrumentation instrumentation) throws Exception {
        String[] jars = System.getenv("REPAIRKIT_TRACER").split(File.pathSeparator);
        URL[] urls = new URL[jars.length];
        for (int i = 0; i < jars.length; i++) {
            urls[i] = new File(jars[i]).toURI().toURL();
        }
        ClassLoader loader = new URLClassLoader(urls, ClassLoader.getSystemClassLoader().getParent());
        loader.loadClass("repairkit.Tracer").getConstructor(Instrumentation.class).newInstance(instrumentation);
    }

    public static void tell(String method, Object first, Object second) {
        listener.accept(method, new Object[] {first, second});
    }
}
