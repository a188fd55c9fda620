import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import org.eclipse.jgit.api.Git;
import org.eclipse.jgit.lib.PersonIdent;
import org.eclipse.jgit.revwalk.RevCommit;

/** JGit commits, packs and blames: zlib, SHA-1 in Java, file locks and worker threads. */
public class JgitHistory {
    public static void main(String[] args) throws Exception {
        try (Git git = Git.init().setDirectory(new File("repository")).call()) {
            StringBuilder diary = new StringBuilder();
            for (int day = 0; day < 12; day++) {
                diary.insert(diary.indexOf("\n", diary.length() / 2) + 1, "day " + day + " was " + day * day + "\n");
                Files.writeString(Path.of("repository/diary"), diary);
                PersonIdent author = new PersonIdent("Ann", "ann@example.org", day * 86_400_000L, 0);
                git.add().addFilepattern("diary").call();
                git.commit().setAuthor(author).setCommitter(author).setMessage("Day " + day).call();
            }
            System.out.println("packed " + git.gc().call().get("numberOfPackedObjects"));
            for (RevCommit commit : git.log().setMaxCount(3).call()) {
                System.out.println(commit.name() + " " + commit.getShortMessage());
            }
            System.out.println(git.blame().setFilePath("diary").call().getSourceCommit(4).getShortMessage());
        }
    }
}
