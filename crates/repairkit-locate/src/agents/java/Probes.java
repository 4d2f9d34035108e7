package repairkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.IClassCoverage;
import org.jacoco.core.data.ExecutionData;
import org.jacoco.core.data.ExecutionDataStore;
import org.jacoco.core.instr.Instrumenter;
import org.jacoco.core.internal.data.CRC64;
import org.jacoco.core.runtime.RuntimeData;
import org.objectweb.asm.Opcodes;

/** JaCoCo's coverage, as lines of source files. */
final class Probes {
    private final RuntimeData data = new RuntimeData();
    private final Map<Long, byte[]> classes = new ConcurrentHashMap<>();
    /** Many tests run a class in the same way, and an analysis takes milliseconds. */
    private final Map<String, List<Object>> analysed = new HashMap<>();
    private final Instrumenter instrumenter = new Instrumenter((id, name, count, method) -> {
        method.visitFieldInsn(Opcodes.GETSTATIC, "repairkit/Agent", "probes", "Ljava/lang/Object;");
        RuntimeData.generateAccessCall(id, name, count, method);
        return 6;
    });

    Probes() {
        Agent.probes = data;
    }

    byte[] instrument(String name, byte[] bytes) throws IOException {
        classes.put(CRC64.classId(bytes), bytes);
        return instrumenter.instrument(bytes, name);
    }

    /** What has run since the last call, as pairs of a file below its source root and its lines. */
    List<Object> take() {
        List<Object> files = new ArrayList<>();
        data.collect(hits -> {
            if (hits.hasHits()) {
                String key = hits.getId() + Arrays.toString(hits.getProbes());
                files.addAll(analysed.computeIfAbsent(key, ignored -> analyse(hits)));
            }
        }, session -> {}, true);
        return files;
    }

    private List<Object> analyse(ExecutionData hits) {
        ExecutionDataStore store = new ExecutionDataStore();
        store.put(hits);
        List<Object> files = new ArrayList<>();
        try {
            new Analyzer(store, it -> files.add(linesOf(it))).analyzeClass(classes.get(hits.getId()), hits.getName());
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
        return files;
    }

    private static List<Object> linesOf(IClassCoverage coverage) {
        List<Object> lines = new ArrayList<>();
        for (int line = Math.max(1, coverage.getFirstLine()); line <= coverage.getLastLine(); line++) {
            if (coverage.getLine(line).getInstructionCounter().getCoveredCount() > 0) {
                lines.add(line);
            }
        }
        String folder = coverage.getPackageName().isEmpty() ? "" : coverage.getPackageName() + "/";
        return Arrays.asList(folder + coverage.getSourceFileName(), lines);
    }
}
