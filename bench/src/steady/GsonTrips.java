import com.google.gson.Gson;
import com.google.gson.JsonParser;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Gson: objects to JSON and back by reflection, and as trees. */
public class GsonTrips {
    static final Gson GSON = new Gson();

    static final class Post {
        long id;
        String text;
        boolean isPinned;
        Map<String, Integer> votes = new TreeMap<>();
        List<Post> replies = new ArrayList<>();
    }

    static Post post(Prose prose, int depth) {
        Post post = new Post();
        post.id = prose.number(1 << 30);
        post.text = prose.words(8);
        post.isPinned = prose.number(9) == 0;
        for (int i = prose.number(4); i > 0; i--) {
            post.votes.put(prose.word(), prose.number(500));
        }
        for (int i = 0; i < depth; i++) {
            post.replies.add(post(prose, depth - 1));
        }
        return post;
    }

    public static void main(String[] args) {
        Post thread = post(new Prose(33), 5);
        Checksum checksum = new Checksum();
        for (int round = Integer.parseInt(args[0]); round > 0; round--) {
            String json = GSON.toJson(thread);
            thread = GSON.fromJson(json, Post.class);
            checksum.add(JsonParser.parseString(json).toString());
        }
        System.out.println("gson " + checksum);
    }
}
