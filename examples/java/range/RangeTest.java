/** Run with {@code java -ea}. */
class RangeTest {
    public static void main(String[] arguments) {
        Range range = new Range(1, 3);
        assert range.contains(1) && range.contains(2) && range.contains(3);
        assert !range.contains(0) && !range.contains(4);
    }
}
