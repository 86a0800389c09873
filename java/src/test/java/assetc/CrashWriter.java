package assetc;

import java.nio.file.Path;

/** A game that commits until it is killed. Commit n moves every built object to x = n, and inserts one object. */
final class CrashWriter {
    private CrashWriter() {
    }

    /** Takes the world file and the save, and prints the number of each commit that is on disk. */
    public static void main(String[] arguments) {
        World world = World.open(Path.of(arguments[0]));
        System.out.println(0);
        try (Save save = Save.open(Path.of(arguments[1]), world)) {
            for (long number = save.query(Rect.EVERYWHERE).count() - world.size() + 1; number < 100_000; number++) {
                for (long id = 0; id < world.size(); id++) {
                    save.moveTo(id, number, 40 * id);
                }
                save.insert(Placement.shape(Shape.POINT, number, 0));
                if (number % 2 == 0) {
                    save.commit();
                } else {
                    save.commitAsync().join();
                }
                System.out.println(number);
            }
        }
    }
}
