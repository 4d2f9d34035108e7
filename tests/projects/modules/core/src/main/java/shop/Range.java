package shop;

public final class Range {
    /** A run that kept the state of an earlier one would fail the tests. */
    static int calls;

    /** How many whole numbers there are from start up to, but not including, end. */
    public static int count(int start, int end) {
        calls++;
        if (start >= end) {
            return 0;
        }
        int count = 0;
        for (int next = start; next <= end; next++) {
            count++;
        }
        return count;
    }
}
