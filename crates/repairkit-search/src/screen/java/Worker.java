package repairkit;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.io.StringWriter;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.security.Permission;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TimeZone;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticListener;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/**
 * Answers one line with one line, in fields that tabs separate.
 *
 * <p>A request is a limit in milliseconds, that for loops, the variant of a schema to switch on or -1, a file to compile, and
 * for each test its runner, class and selector. Without a file, a variant is one of the last file. An answer is `repairkit`,
 * `ready` or `spent`, a verdict, and the index and the error of the test that failed, or the lines that do not compile.
 */
public final class Worker {
    private static final JavaCompiler COMPILER = ToolProvider.getSystemJavaCompiler();
    private static final StandardJavaFileManager FILES = COMPILER.getStandardFileManager(null, null, StandardCharsets.UTF_8);
    private static final List<URL> CLASS_PATH = new ArrayList<>();
    /** How long threads get to end once they are told to. */
    private static final int GRACE_MILLISECONDS = 100;
    /** Extra time for what is not a test's own doing: JUnit's search for tests, and a new JVM's first run. */
    private static final long START_NANOSECONDS = 5_000_000_000L;
    private static final String LOMBOK = "lombok.launch.AnnotationProcessorHider$AnnotationProcessor";

    /** Fewer turns than this are no sign of an endless loop, however long they took. */
    private static final int MANY_TICKS = 1 << 16;
    private static final Map<String, ByteArrayOutputStream> CLASSES = new HashMap<>();

    /** A schema reads it. */
    public static int variant;
    private static long ticks, loopLimit;
    private static Trial running;
    private static boolean isWarm, hasLombok;

    /** Runs tests of one class, given as selectors with their indices. */
    interface Runner {
        void run(Class<?> owner, Map<String, Integer> tests, Trial trial) throws Throwable;
    }

    /** The tests of one candidate. */
    static final class Trial {
        private volatile long started = System.nanoTime();
        private volatile int current;
        private volatile String failure;
        private volatile boolean hasLooped;

        void start(Integer index) {
            ticks = 0;
            started = System.nanoTime();
            current = index == null || failure != null ? current : index;
        }

        void fail(Throwable error) {
            failure = failure == null ? String.valueOf(error).split("[\r\n]", 2)[0] : failure;
        }
    }

    private static final class Exit extends SecurityException {
        final int status;

        Exit(int status) {
            this.status = status;
        }
    }

    public static void main(String[] arguments) throws Exception {
        List<File> entries = new ArrayList<>();
        for (String entry : Files.readAllLines(Paths.get(arguments[0]))) {
            entries.add(new File(entry));
            CLASS_PATH.add(new File(entry).toURI().toURL());
        }
        entries.add(new File(arguments[0]).getParentFile());
        FILES.setLocation(StandardLocation.CLASS_PATH, entries);
        FILES.setLocation(StandardLocation.SOURCE_PATH, new ArrayList<File>());
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        PrintStream answers = new PrintStream(System.out, true, "UTF-8");
        Properties properties = (Properties) System.getProperties().clone();
        properties.load(new StringReader(System.getenv().getOrDefault("REPAIRKIT_PROPERTIES", "")));
        hasLombok = entries.stream().anyMatch(entry -> entry.getName().matches("lombok(-[0-9.]+)?\\.jar"));
        Locale locale = Locale.getDefault();
        TimeZone zone = TimeZone.getDefault();
        for (String request; (request = requests.readLine()) != null; ) {
            // The project's own static state goes with its loader. This is what the JDK keeps.
            System.setProperties((Properties) properties.clone());
            Locale.setDefault(locale);
            TimeZone.setDefault(zone);
            System.setIn(new ByteArrayInputStream(new byte[0]));
            System.setOut(nowhere());
            System.setErr(nowhere());
            answers.println("repairkit\t" + answer(request.split("\t", -1)));
        }
        Runtime.getRuntime().halt(0);
    }

    /** Each turn of a variant's loops calls it. */
    public static void tick() {
        if (++ticks > MANY_TICKS && ticks % 256 == 0 && System.nanoTime() - running.started > loopLimit) {
            running.hasLooped = true;
            throw new Error("the variant loops");
        }
    }

    private static String answer(String[] request) throws Exception {
        loopLimit = Long.parseLong(request[1]) * 1_000_000;
        variant = Integer.parseInt(request[2]);
        if (variant < 0 || !request[3].isEmpty()) {
            CLASSES.clear();
        }
        StringBuilder lines = new StringBuilder();
        if (!request[3].isEmpty() && !compile(request[3], lines)) {
            return "ready\tuncompilable\t" + lines;
        }
        Trial trial = running = new Trial();
        ThreadGroup group = new ThreadGroup("tests");
        try (URLClassLoader loader = loader()) {
            Thread thread = new Thread(group, () -> runAll(request, loader, trial), "main");
            thread.setContextClassLoader(loader);
            thread.start();
            long limit = Long.parseLong(request[0]) * 1_000_000 + (isWarm ? 0 : START_NANOSECONDS);
            isWarm |= request.length > 4;
            while (thread.isAlive() && System.nanoTime() - trial.started < limit) {
                thread.join(10);
            }
            String verdict = trial.hasLooped ? "hung" : trial.failure != null ? "failed" : thread.isAlive() ? "hung" : "passed";
            String answer = verdict + "\t" + trial.current + "\t" + trial.failure;
            return (stop(group) ? "ready\t" : "spent\t") + answer;
        }
    }

    private static boolean compile(String file, StringBuilder lines) {
        JavaFileManager inMemory = new ForwardingJavaFileManager<JavaFileManager>(FILES) {
            @Override
            public JavaFileObject getJavaFileForOutput(Location location, String name, JavaFileObject.Kind kind, FileObject sibling) {
                return new SimpleJavaFileObject(URI.create("memory:/class"), kind) {
                    @Override
                    public OutputStream openOutputStream() {
                        return CLASSES.computeIfAbsent(name, ignored -> new ByteArrayOutputStream());
                    }
                };
            }
        };
        JavaFileObject source = new SimpleJavaFileObject(new File(file).toURI(), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreErrors) throws java.io.IOException {
                return new String(Files.readAllBytes(Paths.get(file)), StandardCharsets.UTF_8);
            }
        };
        // Other processors only add files, which the build has made already.
        List<String> options = new ArrayList<>(Arrays.asList("-g", "-nowarn", "-implicit:none", "-Xmaxerrs", "9999"));
        options.addAll(hasLombok ? Arrays.asList("-processor", LOMBOK) : Arrays.asList("-proc:none"));
        DiagnosticListener<JavaFileObject> listener = problem -> {
            if (problem.getKind() == Diagnostic.Kind.ERROR) {
                lines.append(problem.getLineNumber()).append(' ');
            }
        };
        return COMPILER.getTask(new StringWriter(), inMemory, listener, options, null, Arrays.asList(source)).call();
    }

    private static URLClassLoader loader() {
        return new URLClassLoader(CLASS_PATH.toArray(new URL[0]), Worker.class.getClassLoader()) {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                ByteArrayOutputStream bytes = CLASSES.get(name);
                return bytes == null ? super.findClass(name) : defineClass(name, bytes.toByteArray(), 0, bytes.size());
            }
        };
    }

    /** Neighbouring tests of one class run together. */
    private static void runAll(String[] request, ClassLoader loader, Trial trial) {
        try {
            for (int field = 4; field < request.length && trial.failure == null; ) {
                String runner = request[field], owner = request[field + 1];
                Map<String, Integer> tests = new LinkedHashMap<>();
                trial.start((field - 4) / 3);
                trial.started += runner.equals("Main") ? 0 : START_NANOSECONDS;
                for (; field < request.length && request[field + 1].equals(owner); field += 3) {
                    tests.put(request[field + 2], (field - 4) / 3);
                }
                runner(runner).run(Class.forName(owner, false, loader), tests, trial);
            }
        } catch (Throwable error) {
            trial.fail(error);
        }
    }

    private static Runner runner(String name) throws ReflectiveOperationException {
        return name.equals("Main") ? Worker::runMain : (Runner) Class.forName("repairkit." + name).getConstructor().newInstance();
    }

    private static void runMain(Class<?> owner, Map<String, Integer> tests, Trial trial) throws Throwable {
        catchExits();
        Method main = owner.getMethod("main", String[].class);
        main.setAccessible(true);
        for (String arguments : tests.keySet()) {
            try {
                main.invoke(null, (Object) (arguments.isEmpty() ? new String[0] : arguments.split(" ")));
            } catch (InvocationTargetException thrown) {
                if (!(thrown.getCause() instanceof Exit)) {
                    throw thrown.getCause();
                }
                // The program has printed its own message, so there is none to compare.
                trial.failure = ((Exit) thrown.getCause()).status == 0 ? trial.failure : "";
            }
        }
    }

    /** From Java 18 on this fails, and a program that exits takes the worker with it. */
    @SuppressWarnings("removal")
    private static void catchExits() {
        try {
            System.setSecurityManager(new SecurityManager() {
                @Override
                public void checkPermission(Permission permission) {}

                @Override
                public void checkExit(int status) {
                    if (!Thread.currentThread().getThreadGroup().getName().equals("main")) {
                        throw new Exit(status);
                    }
                }
            });
        } catch (UnsupportedOperationException unavailable) {
            return;
        }
    }

    /** Whether no thread of the tests still runs. From Java 20 on, one that loops cannot be stopped. */
    @SuppressWarnings({"deprecation", "removal"})
    private static boolean stop(ThreadGroup group) throws InterruptedException {
        // Stopping JUnit's thread may let it start another test.
        for (int round = 0; round < 3 && !busy(group).isEmpty(); round++) {
            for (Thread thread : busy(group)) {
                try {
                    Thread.class.getMethod("stop").invoke(thread);
                } catch (ReflectiveOperationException unavailable) {
                    thread.interrupt();
                }
                thread.join(GRACE_MILLISECONDS);
            }
        }
        return busy(group).isEmpty();
    }

    /** A daemon that waits is the idle thread of some pool. */
    private static List<Thread> busy(ThreadGroup group) {
        Thread[] all = new Thread[group.activeCount() + 8];
        List<Thread> threads = new ArrayList<>();
        for (int i = group.enumerate(all) - 1; i >= 0; i--) {
            if (!all[i].isDaemon() || all[i].getState() == Thread.State.RUNNABLE) {
                threads.add(all[i]);
            }
        }
        return threads;
    }

    private static PrintStream nowhere() {
        return new PrintStream(new OutputStream() {
            @Override
            public void write(int ignored) {}
        });
    }
}
