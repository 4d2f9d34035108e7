/** Run with {@code java -ea}. */
class RectangleTest {
    public static void main(String[] arguments) {
        assert new Rectangle(2, 5).scaled(3).area() == 90;
        assert new Rectangle(4, 1).scaled(2).area() == 16;
    }
}
