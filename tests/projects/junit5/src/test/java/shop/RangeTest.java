package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class RangeTest {
    @Test
    void mayBeNone() {
        assertEquals(0, Range.count(2, 1));
    }

    @Test
    void leavesOutTheLast() {
        assertEquals(2, Range.count(1, 3));
        assertEquals(0, Range.calls / 3);
    }
}
