package assetc;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class IndexTest {
    private static final Path FIXTURE = Programs.REPOSITORY.resolve("tests/data/format-1/output");

    @Test
    void theStoredOutputOfFormat1IsRead() {
        Index index = Index.open(FIXTURE);
        assertEquals(new Index.Sprite("main", 0, 1, 1, 38, 38, false, 1, 1, 40, 40, new Point(0.5, 1),
                Optional.empty(), Map.of(), Optional.empty()), index.sprites().get("crate"));
        assertEquals(List.of(new Index.Page(40, 40, "main-0.png", Optional.of("main-0.material.png"),
                Optional.empty(), Optional.empty(), Map.of(), List.of())), index.atlases().get("main").pages());
        assertEquals(Optional.of(new Rect(-20, -40, 20, 0)), index.frame("crate"));
        assertEquals(Optional.empty(), index.frame("yard"));
        assertEquals(7, index.files().stream().filter(file -> Files.exists(FIXTURE.resolve(file))).count());
        assertThrows(NoSuchElementException.class, () -> index.world("garden"));

        Path file = FIXTURE.resolve(index.world("yard").file());
        World world = World.open(file);
        world.verify();
        assertEquals(6, world.size());
        assertEquals(Map.of("key", "brass", "locked", true, "uses", 3L, "weight", 0.5),
                world.get(1).orElseThrow().details().properties());
        String rust = Programs.run(Programs.assetc("world", "nearest", file, "--at=1,2", "--json"), "").succeeded();
        assertEquals(rust.lines().map(Programs::neighbour).toList(), world.nearest(1, 2).first(10));
    }

    @Test
    void aMeshIsReadAndItsIndicesAreChecked() throws IOException {
        String mesh = "\"mesh\": {\"vertices\": [[0, 0], [4, 0], [0, 3]], \"triangles\": [[2, 0, %s]]}, \"rotated\"";
        assertEquals(
                Optional.of(new Mesh(List.of(new Point(0, 0), new Point(4, 0), new Point(0, 3)), List.of(2, 0, 1))),
                changed("\"rotated\"", mesh.formatted(1)).sprites().get("crate").mesh());
        assertThrows(AssetException.class, () -> changed("\"rotated\"", mesh.formatted(3)));
    }

    @Test
    void materialsAreDecoded() {
        Material material = Index.open(FIXTURE).material();
        assertEquals(List.of(0xF1, 0x23, 4, 5, 6, 7),
                material.fields().stream().map(field -> field.code(0xF1234567)).toList());
        assertEquals(0.6f, material.field("emission").orElseThrow().value(0x0900));
        assertEquals(new Material.Normal(1, -1, 0), material.normal(0xFF000000));
        assertEquals(1, material.normal(0x80800000).z(), 1e-4);
    }

    @Test
    void unknownFieldsAreIgnoredAndOptionalOnesAreRead() throws IOException {
        Index index = changed("\"rotated\"", """
                "later": [null, {"\\u00e9\\n\\ud83d\\ude00": -1.5E+400}, 99999999999999999999],
                "borders": {"left": 1, "top": 2, "right": 3, "bottom": 4},
                "boxes": {"hit": {"x": -1, "y": 0.5, "width": 3, "height": 4}}, "rotated\"""");
        assertEquals(Map.of("hit", new Index.FrameBox(-1, 0.5, 3, 4)), index.sprites().get("crate").boxes());
        assertEquals(Optional.of(new Index.Borders(1, 2, 3, 4)), index.sprites().get("crate").borders());
        index = changed("\"animations\":{}",
                "\"animations\":{\"\\u00e9\\t\":{\"frames\":[\"crate\"],\"fps\":2,\"durations\":[500],\"repeat\":3}}");
        Index.Animation thrice = new Index.Animation(List.of("crate"), 2, List.of(500), Optional.of(3L));
        assertEquals(Map.of("\u00e9\t", thrice), index.animations());
        assertEquals(index.frame("crate"), index.frame("\u00e9\t"));
        index = changed("\"rotated\"", "\"world_frame\": [-8.5, -9, 8.5, 0], \"rotated\"");
        assertEquals(Optional.of(new Rect(-8.5, -9, 8.5, 0)), index.frame("crate"));
        index = changed("\"color\"", """
                "normal": "n", "fields": {"a": "f"}, "mipmaps": [{"width": 1, "height": 1, "color": "m"}], "color\"""");
        assertEquals(List.of("n", "f", "m"), index.files().subList(2, 5));
    }

    @Test
    void whatIsNotAnIndexIsRefused() throws IOException {
        String name = "the index in memory";
        Answers.refused(AssetException.Reason.NEWER, name, () -> of("{\"format\": 2}"));
        Answers.refused(AssetException.Reason.WRONG_FILE, name, () -> of("[]"));
        Answers.refused(AssetException.Reason.IO, Path.of("nowhere/index.json"), () -> Index.open(Path.of("nowhere")));
        for (String bad : List.of("01", "1.", "+1", "NaN", "1e999", "\"1\"", "null", "1,", "1,\"scale\":1", "1}",
                "1,\"a\":\"\\ud800\"", "1,\"a\":\"\\x\"", "1,\"a\":\"\n\"", "1,\"a\":[1,]", "[".repeat(100_000),
                "1,\"a\":True", "1,\"a\":\"\\'\"", "1,\"\\udc00\":1", "1,a:1", "1/**/", "1,\"a\":[1}")) {
            Answers.refused(AssetException.Reason.DAMAGED, name, () -> changed("\"scale\":1.0", "\"scale\":" + bad));
        }
        String text = Files.readString(FIXTURE.resolve("index.json")).strip();
        IntStream.range(0, text.length()).forEach(
                length -> Answers.refused(AssetException.Reason.DAMAGED, name, () -> of(text.substring(0, length))));
    }

    @Test
    void aSyntaxErrorGivesItsLineAndTheFix() {
        for (String bad : List.of("{\n\"format\": ?}", "{\"format\": 1}\n{}")) {
            String message = assertThrows(AssetException.class, () -> of(bad)).getMessage();
            assertTrue(message.contains("on line 2") && message.endsWith("build or install it again"), message);
        }
    }

    private static Index of(String json) {
        return Index.of(json.getBytes(StandardCharsets.UTF_8));
    }

    private static Index changed(String from, String to) throws IOException {
        return of(Files.readString(FIXTURE.resolve("index.json")).replace(from, to));
    }
}
