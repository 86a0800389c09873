import assetc.Index;
import assetc.Point;
import assetc.Rect;
import assetc.Save;
import assetc.View;
import assetc.World;
import assetc.WorldObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Moves a camera through the example world and pushes its barrels and crates. It then reopens the save and checks that
 * they are where it left them.
 *
 * <p>The arguments are the output folder (default {@code build}) and the save file (default
 * {@code target/wander-java.save}).
 */
public final class Wander {
    private static final Set<String> PUSHABLE = Set.of("barrel", "crate");

    private Wander() {
    }

    /** Plays, and then checks the save. */
    public static void main(String[] arguments) throws IOException {
        Path build = Path.of(arguments.length > 0 ? arguments[0] : "build");
        Path path = Path.of(arguments.length > 1 ? arguments[1] : "target/wander-java.save");
        Files.createDirectories(path.toAbsolutePath().getParent());
        Index index = Index.open(build);
        World world = World.open(build.resolve(index.world("overworld").file()));

        Map<Long, Point> pushed;
        try (Save save = Save.open(path, world, index)) {
            pushed = walk(save);
            // If an earlier commit failed, this one also writes its changes, or throws.
            save.commit();
        }

        try (Save save = Save.open(path, world, index)) {
            pushed.forEach((id, place) -> {
                if (save.at(place.x(), place.y()).filter(hit -> hit.id() == id).findAny().isEmpty()) {
                    throw new IllegalStateException(id + " is not where it was left");
                }
            });
            System.out.println("Reopened " + path + ": all " + pushed.size() + " are where they were left.");
        }
    }

    /** Returns the final position of each object that was pushed. */
    private static Map<Long, Point> walk(Save save) {
        Map<Long, Point> pushed = new TreeMap<>();
        View view = new View();
        int entered = 0;
        int left = 0;
        for (int frame = 0; frame < 600; frame++) {
            Rect camera = new Rect(4 * frame - 1520, -180, 4 * frame - 880, 180);
            View.Change change = view.update(save.query(camera.grown(64)), camera);
            entered += change.entered().size();
            left += change.left().size();
            for (WorldObject object : change.entered()) {
                if (object.sprite().filter(PUSHABLE::contains).isPresent()) {
                    Point place = new Point(object.x() + 8, object.y());
                    save.moveTo(object.id(), place.x(), place.y());
                    save.set(object.id(), "pushes", object.details().property("pushes", Long.class).orElse(0L) + 1);
                    pushed.put(object.id(), place);
                }
            }
            if (frame % 60 == 0 && !save.isCommitting()) {
                save.commitAsync();
            }
        }
        System.out.println(entered + " objects came into view, " + left + " left it, and " + pushed.size()
                + " were pushed.");
        return pushed;
    }
}
