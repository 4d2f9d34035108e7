import java.util.ArrayList;
import java.util.List;

/** The pages that a reader has visited. */
class History {
    private final List<String> pages = new ArrayList<>();

    void visit(String page) {
        pages.add(page);
    }

    String current() {
        return pages.get(pages.size());
    }
}
