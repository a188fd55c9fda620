import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;

/** jsoup: parses untidy HTML, selects from it, and prints it. */
public class JsoupPages {
    static final String PAGE = page(new Prose(34));

    static String page(Prose prose) {
        StringBuilder html = new StringBuilder("<title>News</title>");
        for (int i = 0; i < 200; i++) {
            html.append("""
                    <div class='story k%d'><h2>%s</h2><p>%s &amp; <a href="/%s">%s</a><p><b>%s</b>
                    <table><tr><td>%d<td>%s</table><ul><li>one<li>two</ul></div>""".formatted(prose.number(9),
                    prose.words(3), prose.words(25), prose.word(), prose.word(), prose.words(5), i, prose.word()));
        }
        return html.toString();
    }

    public static void main(String[] args) {
        Checksum checksum = new Checksum();
        for (int round = Integer.parseInt(args[0]); round > 0; round--) {
            Document document = Jsoup.parse(PAGE);
            checksum.add(document.select("div.k3 > p a[href^=/t], td:nth-child(2)").text()).add(document.outerHtml());
        }
        System.out.println("jsoup " + checksum);
    }
}
