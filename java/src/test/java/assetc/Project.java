package assetc;

import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import javax.imageio.ImageIO;

/** A project with one world, which assetc builds. */
final class Project {
    static final List<String> SPRITES = List.of("crate", "tree", "fan");

    final Map<Long, Spec> objects = new TreeMap<>();
    /** The height of each image. */
    final Map<String, Integer> art = new TreeMap<>(Map.of("crate", 7, "tree", 90, "fan_1", 11, "fan_2", 30, "gem", 5));
    final Path folder;
    final Path save;
    String name = "test";
    YAxis yAxis = YAxis.DOWN;
    Index index;
    Path file;
    World world;

    Project(Path folder) {
        this.folder = folder;
        save = folder.resolve("slot.save");
    }

    Project withRandom(Random random, int count) {
        LongStream.range(0, count).forEach(id -> objects.put(id, Spec.random(random, SPRITES)));
        return this;
    }

    Project build() throws IOException {
        StringBuilder manifest = new StringBuilder("[project]\nname = \"" + name + "\"\n");
        for (Map.Entry<String, Integer> picture : art.entrySet()) {
            BufferedImage image = new BufferedImage(13, picture.getValue(), BufferedImage.TYPE_INT_RGB);
            Path path = Files.createDirectories(folder.resolve("art")).resolve(picture.getKey() + ".png");
            ImageIO.write(image, "png", path.toFile());
        }
        manifest.append("[[sprites]]\ncolor = \"art/{id}.png\"\npivot = [0.3333333333333333, 1.0]\n");
        manifest.append("[world.main]\ny_axis = \"" + yAxis.name().toLowerCase(Locale.ROOT) + "\"\nobjects = [\n");
        objects.forEach((id, spec) -> manifest.append(Spec.write(spec.with("id", id), "=")).append(",\n"));
        Path path = Files.writeString(folder.resolve("assets.toml"), manifest.append("]\n"));
        Programs.run(Programs.assetc("build", "--manifest", path), "").succeeded();
        index = Index.open(folder.resolve("build"));
        file = folder.resolve("build").resolve(index.world("main").file());
        world = World.open(file);
        return this;
    }

    Save open() {
        return Save.open(save, world, index);
    }

    ProcessBuilder command(String verb, Object... arguments) {
        Stream<Object> start = Stream.of("world", verb, "main", "--json", "--manifest", folder.resolve("assets.toml"));
        return Programs.assetc(Stream.concat(start, Stream.of(arguments)).toArray());
    }

    Programs.Outcome edit(String lines) {
        return Programs.run(command("edit", "--save", save), lines);
    }

    /** Returns what the assetc program finds, using the save if there is one. */
    List<Neighbour> ask(String verb, Object... arguments) {
        ProcessBuilder command = command(verb, arguments);
        if (Files.exists(save)) {
            command.command().addAll(List.of("--save", save.toString()));
        }
        return Programs.run(command, "").succeeded().lines().filter(line -> line.startsWith("{"))
                .map(Programs::neighbour).toList();
    }

    /** Runs SQL directly on the save file. */
    List<List<Object>> sql(String sql) {
        try (Database database = new Database(save, true, FileErrors.save(save))) {
            if (!sql.startsWith("SELECT")) {
                database.execute(sql);
                return List.of();
            }
            return database.rows(sql).stream().map(row -> Arrays.asList(row.values())).toList();
        }
    }
}
