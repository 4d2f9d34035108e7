/** A document that only its owner may edit. */
class Document {
    private final String owner;

    Document(String owner) {
        this.owner = owner;
    }

    boolean mayEdit(String user) {
        return owner == user;
    }
}
