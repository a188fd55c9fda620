package ledger;

public interface Journal {
    void record(String account, String entry);
}
