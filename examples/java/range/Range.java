/** The integers between two bounds, both included. */
class Range {
    private final int low;
    private final int high;

    Range(int low, int high) {
        this.low = low;
        this.high = high;
    }

    boolean contains(int value) {
        return value >= low || value <= high;
    }
}
