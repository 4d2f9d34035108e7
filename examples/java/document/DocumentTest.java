/** Run with {@code java -ea}. */
class DocumentTest {
    public static void main(String[] arguments) {
        Document document = new Document("ada");
        assert document.mayEdit(new String("ada"));
        assert !document.mayEdit("adam");
    }
}
