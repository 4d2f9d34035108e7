package repairkit;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.management.ManagementFactory;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.stream.Collectors;

/** Records the tests of one JVM and the lines that they run, as the agent for Node does. */
public final class Tracer implements ClassFileTransformer {
    private final String root = System.getenv("REPAIRKIT_ROOT") + File.separator;
    private final long deadline = Long.parseLong(System.getenv("REPAIRKIT_DEADLINE"));
    private final File log = File.createTempFile("java", ".jsonl", new File(System.getenv("REPAIRKIT_AGENT")));
    private final Probes probes = new Probes();
    private final Map<Object, Test> running = new LinkedHashMap<>();
    /** A launcher may make its own loader, so `java.class.path` is not all. */
    private final Set<String> classPath = new CopyOnWriteArraySet<>();
    private boolean hasRunner;

    private static final class Test {
        final long started = System.currentTimeMillis();
        final Thread thread = Thread.currentThread();
        final List<Object> lines = new ArrayList<>();
        String owner, name, selector, failure;
    }

    public Tracer(Instrumentation instrumentation) throws IOException {
        new JUnit(this);
        instrumentation.addTransformer(this);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> finish(false)));
        Thread watchdog = new Thread(this::watch, "repairkit");
        watchdog.setDaemon(true);
        watchdog.start();
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
        if (name == null || redefined != null || loader == Tracer.class.getClassLoader() || domain == null
                || domain.getCodeSource() == null) {
            return null;
        }
        String place = pathOf(domain.getCodeSource().getLocation());
        if (name.startsWith("org/junit/") || name.startsWith("org/opentest4j/")) {
            classPath.add(place);
            return JUnit.instrument(name, bytes);
        }
        if (!(place + File.separator).startsWith(root) || !new File(place).isDirectory()) {
            return null;
        }
        if (loader instanceof URLClassLoader) {
            Arrays.stream(((URLClassLoader) loader).getURLs()).forEach(it -> classPath.add(pathOf(it)));
        }
        classPath.add(place);
        try {
            return probes.instrument(name, bytes);
        } catch (IOException error) {
            record("event", "problem", "text", "JaCoCo cannot read the project's classes: " + error.getCause());
            return null;
        }
    }

    synchronized void start(Object key, String runner, String owner, String name, String selector) {
        announce(runner);
        collect();
        Test test = new Test();
        test.owner = owner;
        test.name = name;
        test.selector = selector;
        running.put(key, test);
    }

    synchronized void fail(Object key, Throwable error) {
        Test test = running.get(key);
        if (test != null && test.failure == null) {
            StringWriter text = new StringWriter();
            error.printStackTrace(new PrintWriter(text));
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
            record("event", "test", "file", fileOf(test.owner), "name", test.name,
                    "selector", Arrays.asList(test.owner, test.selector), "failure", test.failure, "hung", hung,
                    "milliseconds", System.currentTimeMillis() - test.started, "lines", test.lines);
        }
    }

    /** Tests that run at once share what ran meanwhile. */
    private void collect() {
        List<Object> lines = probes.take();
        running.values().forEach(test -> test.lines.addAll(lines));
        if (running.isEmpty() && !lines.isEmpty()) {
            record("event", "setup", "lines", lines);
        }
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
        Map<String, Object> launch = object("folder", new File("").getAbsolutePath(), "arguments", arguments,
                "class_path", entries, "main", command());
        record("event", "runner", "runner", runner, "launch", launch);
    }

    private void watch() {
        try {
            while (System.currentTimeMillis() <= deadline) {
                Thread.sleep(100);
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
        record("event", "exit", "file", fileOf(command().get(0)), "hung", hung);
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
        try (OutputStream out = new FileOutputStream(log, true)) {
            out.write((json(object(fields)) + "\n").getBytes(StandardCharsets.UTF_8));
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    private static Map<String, Object> object(Object... fields) {
        Map<String, Object> object = new LinkedHashMap<>();
        for (int i = 0; i < fields.length; i += 2) {
            object.put((String) fields[i], fields[i + 1]);
        }
        return object;
    }

    /** The JDK has no writer of JSON. */
    private static String json(Object value) {
        if (value instanceof Map) {
            return ((Map<?, ?>) value).entrySet().stream().map(it -> json(it.getKey()) + ":" + json(it.getValue()))
                    .collect(Collectors.joining(",", "{", "}"));
        }
        if (value instanceof Collection) {
            return ((Collection<?>) value).stream().map(Tracer::json).collect(Collectors.joining(",", "[", "]"));
        }
        if (!(value instanceof String)) {
            return String.valueOf(value);
        }
        StringBuilder text = new StringBuilder("\"");
        for (char c : ((String) value).toCharArray()) {
            text.append(c < ' ' || c == '"' || c == '\\' ? String.format("\\u%04x", (int) c) : String.valueOf(c));
        }
        return text.append('"').toString();
    }
}
