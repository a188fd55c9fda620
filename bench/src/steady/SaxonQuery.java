import java.io.File;
import java.io.IOException;
import net.sf.saxon.s9api.Processor;
import net.sf.saxon.s9api.SaxonApiException;
import net.sf.saxon.s9api.XQueryExecutable;

/** Saxon: compiles a query once, and evaluates it several times on each call. */
public class SaxonQuery {
    static XQueryExecutable query;

    public static void main(String[] args) throws IOException, SaxonApiException {
        if (query == null) {
            query = new Processor(false).newXQueryCompiler().compile(new File(args[0]));
        }
        Checksum checksum = new Checksum();
        for (int round = Integer.parseInt(args[1]); round > 0; round--) {
            checksum.add(query.load().evaluate().toString());
        }
        System.out.println("saxon " + checksum);
    }
}
