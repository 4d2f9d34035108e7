/** A rectangle with sides along the axes. */
class Rectangle {
    private final int width;
    private final int height;

    Rectangle(int width, int height) {
        this.width = width;
        this.height = height;
    }

    int area() {
        return width * height;
    }

    Rectangle scaled(int factor) {
        return new Rectangle(width * factor, width * factor);
    }
}
