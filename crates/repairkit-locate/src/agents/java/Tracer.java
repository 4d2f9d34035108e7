package repairkit;

import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.management.ManagementFactory;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;

/** Records the tests of one JVM and the probes that they hit, as the agent for Node does. */
final class Tracer implements ClassFileTransformer {
    /** Code that hits this many probes between two looks is busy. */
    private static final long BUSY_HITS = 1 << 16;

    private final String root;
    private final File log, environments;
    private final long deadline, patience;
    private final Properties firstProperties = (Properties) System.getProperties().clone();
    private final Map<Object, Test> running = new LinkedHashMap<>();
    /** A launcher may make its own loader, so `java.class.path` is not all. */
    private final Set<String> classPath = new CopyOnWriteArraySet<>();
    private boolean hasRunner;
    /** The clock of the probes when they were last collected. */
    private long collected;

    private static final class Test {
        final long started = System.currentTimeMillis();
        final Thread thread = Thread.currentThread();
        final Set<Integer> probes = new HashSet<>();
        String owner, name, selector, failure;
        List<String> compared;
    }

    /** The lines of `settings` are the copy, the folder for records, the pipe for variables, the deadline, the patience and the number of probes. */
    Tracer(String settings) throws IOException {
        List<String> lines = Files.readAllLines(Paths.get(settings));
        root = lines.get(0) + File.separator;
        log = File.createTempFile("java", ".jsonl", new File(lines.get(1)));
        environments = new File(lines.get(2));
        deadline = Long.parseLong(lines.get(3));
        patience = Long.parseLong(lines.get(4));
        Agent.hits = new long[Math.max(1, Integer.parseInt(lines.get(5)))];
        Runtime.getRuntime().addShutdownHook(new Thread(() -> finish(false)));
        Thread watchdog = new Thread(this::watch, "repairkit");
        watchdog.setDaemon(true);
        watchdog.start();
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
        if (name == null || redefined != null || loader == null || domain == null || domain.getCodeSource() == null) {
            return null;
        }
        String place = pathOf(domain.getCodeSource().getLocation());
        if (name.startsWith("org/junit/") || name.startsWith("org/opentest4j/") || name.startsWith("org/testng/")) {
            classPath.add(place);
        } else if ((place + File.separator).startsWith(root) && !classPath.contains(place)) {
            if (loader instanceof URLClassLoader) {
                Arrays.stream(((URLClassLoader) loader).getURLs()).forEach(url -> classPath.add(pathOf(url)));
            }
            classPath.add(place);
        }
        try {
            return Runners.hook(name, bytes);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    synchronized void start(Object key, String runner, String owner, String name, String selector) {
        announce(runner);
        collect();
        Test test = new Test();
        test.owner = owner;
        test.name = name;
        test.selector = selector;
        running.putIfAbsent(key, test);
    }

    synchronized void fail(Object key, Throwable error) {
        Test test = running.get(key);
        if (test != null && test.failure == null) {
            StringWriter text = new StringWriter();
            (error == null ? new AssertionError("failed") : error).printStackTrace(new PrintWriter(text));
            test.compared = Runners.compared(error);
            test.failure = text.toString();
        }
    }

    synchronized void end(Object key) {
        end(key, false);
    }

    private void end(Object key, boolean hung) {
        collect();
        Test test = running.remove(key);
        if (test != null) {
            // JUnit 4 and 5 both word their own limit in this way.
            hung |= test.failure != null && test.failure.split("\n", 2)[0].contains(" timed out after ");
            List<Integer> probes = new ArrayList<>(test.probes);
            if (test.failure != null) {
                // Another thread may still stamp them.
                long[] stamps = Agent.hits.clone();
                probes.sort(Comparator.comparing(probe -> -stamps[probe]));
            }
            record("event", "test", "file", fileOf(test.owner), "name", test.name,
                    "selector", Arrays.asList(test.owner, test.selector), "failure", test.failure, "compared", test.compared,
                    "hung", hung, "milliseconds", System.currentTimeMillis() - test.started, "probes", probes,
                    "values", Values.take(),
                    // Each JVM makes a log of its own.
                    "starts_jvm", test.failure != null && log.getParentFile().lastModified() > test.started);
        }
    }

    /** Tests that run at once share what ran meanwhile. */
    private void collect() {
        long clock = Agent.hits[0];
        List<Integer> probes = fresh();
        collected = clock;
        running.values().forEach(test -> test.probes.addAll(probes));
        if (running.isEmpty() && !probes.isEmpty()) {
            record("event", "setup", "probes", probes);
        }
    }

    private synchronized List<Integer> fresh() {
        List<Integer> probes = new ArrayList<>();
        for (int probe = 1; probe < Agent.hits.length; probe++) {
            if (Agent.hits[probe] > collected) {
                probes.add(probe);
            }
        }
        return probes;
    }

    private void announce(String runner) {
        if (hasRunner) {
            return;
        }
        hasRunner = true;
        List<String> arguments = new ArrayList<>();
        arguments.add(System.getProperty("java.home") + "/bin/java");
        arguments.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        Set<String> entries = new LinkedHashSet<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            entries.add(new File(entry).getAbsolutePath());
        }
        entries.addAll(classPath);
        Map<String, Object> launch = Log.object("folder", new File("").getAbsolutePath(), "arguments", arguments,
                "class_path", entries, "main", command());
        record("event", "runner", "runner", runner, "launch", launch, "process", log.getName());
        System.getenv().forEach((name, value) -> Log.append(environments, Arrays.asList(log.getName(), name, value)));
        Log.append(environments, Arrays.asList(log.getName(), "REPAIRKIT_PROPERTIES", newProperties()));
    }

    /** Those that a build tool has set since the start, as Surefire does. */
    private String newProperties() {
        Properties properties = new Properties();
        for (String name : System.getProperties().stringPropertyNames()) {
            if (!name.endsWith("class.path") && !System.getProperty(name).equals(firstProperties.getProperty(name))) {
                properties.setProperty(name, System.getProperty(name));
            }
        }
        StringWriter text = new StringWriter();
        try {
            properties.store(text, null);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
        return text.toString();
    }

    private void watch() {
        try {
            long staleSince = System.currentTimeMillis(), clock = 0, lastCollected = 0, count = 0;
            for (long time = staleSince; time <= deadline && time - staleSince < patience; ) {
                Thread.sleep(250);
                time = System.currentTimeMillis();
                long newCount = fresh().size();
                boolean isBusy = Agent.hits[0] - clock > BUSY_HITS;
                staleSince = isBusy && collected == lastCollected && newCount == count ? staleSince : time;
                clock = Agent.hits[0];
                lastCollected = collected;
                count = newCount;
            }
        } catch (InterruptedException stopped) {
            return;
        }
        finish(true);
        Runtime.getRuntime().halt(1);
    }

    private synchronized void finish(boolean hung) {
        for (Object key : new ArrayList<>(running.keySet())) {
            Throwable error = new Error(hung ? "the test did not end" : "the process ended during the test");
            error.setStackTrace(running.get(key).thread.getStackTrace());
            fail(key, error);
            end(key, hung);
        }
        announce("program");
        collect();
        record("event", "exit", "file", fileOf(command().get(0)), "hung", hung, "values", Values.take());
    }

    /** The main class and its arguments. The JVM does not keep their quoting. */
    private static List<String> command() {
        return Arrays.asList(System.getProperty("sun.java.command", "").split(" "));
    }

    private static String fileOf(String className) {
        return className.replaceFirst("\\$.*", "").replace('.', '/') + ".java";
    }

    private static String pathOf(URL url) {
        try {
            return url != null && url.getProtocol().equals("file") ? new File(url.toURI()).getPath() : "";
        } catch (URISyntaxException unescaped) {
            return url.getPath();
        }
    }

    private void record(Object... fields) {
        Log.append(log, Log.object(fields));
    }
}
