package repairkit;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Listens to JUnit 4 and 5, whoever launches them. Their classes are in other loaders, so it uses reflection. */
final class JUnit {
    private static final List<String> NOTIFIERS = Arrays.asList(
            "org/junit/runner/notification/RunNotifier", "org/junit/platform/launcher/core/ExecutionListenerAdapter");
    private static final List<String> EVENTS = Arrays.asList(
            "fireTestStarted", "fireTestFailure", "fireTestFinished", "executionStarted", "executionFinished");

    private final Tracer tracer;
    /** JUnit 5 may run JUnit 4's tests, and both then report them. */
    private volatile boolean isPlatform;

    JUnit(Tracer tracer) {
        this.tracer = tracer;
        Agent.listener = (method, arguments) -> {
            try {
                hear(method, arguments[0], arguments[1]);
            } catch (ReflectiveOperationException error) {
                error.printStackTrace();
            }
        };
    }

    /** The class with a call to the agent at the start of each event's method, or null if it has none. */
    static byte[] instrument(String name, byte[] bytes) {
        if (!NOTIFIERS.contains(name)) {
            return null;
        }
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        new ClassReader(bytes).accept(new ClassVisitor(Opcodes.ASM7, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String method, String type, String signature, String[] thrown) {
                MethodVisitor code = super.visitMethod(access, method, type, signature, thrown);
                return !EVENTS.contains(method) ? code : new MethodVisitor(api, code) {
                    @Override
                    public void visitCode() {
                        super.visitCode();
                        visitLdcInsn(method);
                        visitVarInsn(Opcodes.ALOAD, 1);
                        visitVarInsn(Opcodes.ALOAD, Type.getArgumentTypes(type).length);
                        String tell = "(Ljava/lang/String;Ljava/lang/Object;Ljava/lang/Object;)V";
                        visitMethodInsn(Opcodes.INVOKESTATIC, "repairkit/Agent", "tell", tell, false);
                    }
                };
            }
        }, 0);
        return writer.toByteArray();
    }

    private void hear(String method, Object subject, Object result) throws ReflectiveOperationException {
        if (method.startsWith("execution")) {
            isPlatform = true;
            hearPlatform(method, subject, result);
        } else if (isPlatform) {
            return;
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
            Object thrown = ((Optional<?>) get(result, "getThrowable")).orElse(null);
            tracer.fail(test, thrown == null ? new AssertionError("failed") : (Throwable) thrown);
        }
        tracer.end(test);
    }

    private static String classOf(Object test) throws ReflectiveOperationException {
        for (Object it = test; it != null; it = ((Optional<?>) get(it, "getParent")).orElse(null)) {
            Object source = ((Optional<?>) get(it, "getSource")).orElse(null);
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
