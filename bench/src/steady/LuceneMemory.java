import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.SerialMergeScheduler;
import org.apache.lucene.queryparser.classic.QueryParser;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;

/** Lucene: builds an index in memory, then searches it. */
public class LuceneMemory {
    static final String[] FORMS = {"%s %s", "+%s +%s", "+%s -%s", "\"%s %s\"~4"};

    public static void main(String[] args) throws Exception {
        Prose prose = new Prose(31);
        Checksum checksum = new Checksum();
        int count = Integer.parseInt(args[0]);
        try (Directory index = new ByteBuffersDirectory(); StandardAnalyzer analyzer = new StandardAnalyzer()) {
            try (IndexWriter writer = new IndexWriter(index, new IndexWriterConfig(analyzer).setMergeScheduler(new SerialMergeScheduler()))) {
                for (int i = 0; i < count; i++) {
                    Document document = new Document();
                    document.add(new TextField("text", prose.words(60), Field.Store.NO));
                    writer.addDocument(document);
                }
            }
            try (DirectoryReader reader = DirectoryReader.open(index)) {
                IndexSearcher searcher = new IndexSearcher(reader);
                QueryParser parser = new QueryParser("text", analyzer);
                for (int i = 0; i < count / 4; i++) {
                    String query = FORMS[i % FORMS.length].formatted(prose.word(), prose.word());
                    for (ScoreDoc hit : searcher.search(parser.parse(query), 5).scoreDocs) {
                        checksum.add(hit.doc);
                    }
                }
            }
        }
        System.out.println("lucene " + checksum);
    }
}
