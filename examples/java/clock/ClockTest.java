/** Run with {@code java -ea}. */
class ClockTest {
    public static void main(String[] arguments) {
        assert Clock.seconds(0, 2) == 120;
        assert Clock.seconds(1, 30) == 5400;
    }
}
