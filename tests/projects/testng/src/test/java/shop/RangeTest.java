package shop;

import static org.testng.Assert.assertEquals;

import org.testng.annotations.Test;

public class RangeTest {
    @Test
    public void mayBeNone() {
        assertEquals(Range.count(2, 1), 0);
    }

    @Test
    public void leavesOutTheLast() {
        assertEquals(Range.count(1, 3), 2);
        assertEquals(Range.calls / 3, 0);
    }
}
