import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import com.google.common.hash.Hashing;
import java.nio.charset.StandardCharsets;

/** Guava: indexes a text with splitters, multisets, multimaps, a cache and hash functions. */
public class GuavaIndex {
    static final String TEXT = new Prose(37).words(100_000);

    public static void main(String[] args) {
        LoadingCache<String, Integer> buckets = CacheBuilder.newBuilder().maximumSize(2_000)
                .build(CacheLoader.from(word -> Hashing.murmur3_128().hashString(word, StandardCharsets.UTF_8).asInt() & 63));
        Multiset<String> counts = LinkedHashMultiset.create();
        SetMultimap<Integer, String> index = HashMultimap.create();
        for (String word : Splitter.on(CharMatcher.anyOf(" .")).omitEmptyStrings().trimResults().split(TEXT)) {
            counts.add(word);
            index.put(buckets.getUnchecked(word), word);
        }
        Checksum checksum = new Checksum();
        for (int bucket = 1; bucket < 64; bucket++) {
            checksum.add(ImmutableSortedSet.copyOf(Sets.union(index.get(bucket - 1), index.get(bucket))).toString());
        }
        System.out.println("guava " + checksum.add(Multisets.copyHighestCountFirst(counts).entrySet().toString()));
    }
}
