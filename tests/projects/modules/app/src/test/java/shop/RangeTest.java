package shop;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class RangeTest {
    @Test
    public void mayBeNone() {
        assertEquals(0, Range.count(2, 1));
    }

    @Test
    public void leavesOutTheLast() {
        assertEquals(2, Range.count(1, 3));
        assertEquals("the build sets this", "EUR", System.getProperty("currency"));
    }
}
