package repairkit;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The last values that each watched line has read. */
final class Values {
    private static final int MOST_LOOKS = 2000, LONGEST = 4000;
    private static final Map<Integer, List<String>> SEEN = new TreeMap<>();
    private static int looks;
    /** A `toString` may itself run a watched line. */
    private static boolean isLooking;

    static synchronized void see(int probe, Object[] variables) {
        if (isLooking || looks++ >= MOST_LOOKS) {
            return;
        }
        isLooking = true;
        List<String> texts = new ArrayList<>();
        try {
            for (int index = 0; index < variables.length; index += 2) {
                Object value = variables[index + 1];
                String text = Arrays.deepToString(new Object[] {value instanceof String ? "\"" + value + '"' : value});
                texts.add(variables[index] + " = " + text.substring(1, Math.min(LONGEST, text.length() - 1)));
            }
        } catch (RuntimeException | StackOverflowError cannotBePrinted) {
            return;
        } finally {
            isLooking = false;
        }
        SEEN.put(probe, texts);
    }

    /** Pairs of a probe and its variables, since the last call. */
    static synchronized List<Object> take() {
        List<Object> pairs = new ArrayList<>();
        SEEN.forEach((probe, texts) -> pairs.add(Arrays.asList(probe, texts)));
        SEEN.clear();
        looks = 0;
        return pairs;
    }
}
