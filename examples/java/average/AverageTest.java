/** Run with {@code java -ea}. */
class AverageTest {
    public static void main(String[] arguments) {
        assert Average.of(new double[] {4}) == 4;
        assert Average.of(new double[] {1, 2, 6}) == 3;
    }
}
