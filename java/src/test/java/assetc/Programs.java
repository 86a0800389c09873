package assetc;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Runs assetc, which is the reference, and other Java processes. */
final class Programs {
    static final Path REPOSITORY = Path.of("").toAbsolutePath().getParent();

    /** A program's exit code, and all that it printed. */
    record Outcome(int code, String text) {
        String succeeded() {
            assertEquals(0, code, text);
            return text;
        }
    }

    private Programs() {
    }

    static ProcessBuilder assetc(Object... arguments) {
        String program = System.getenv("ASSETC");
        assertNotNull(program, "set ASSETC to the assetc program");
        return command(List.of(program), arguments);
    }

    static ProcessBuilder java(String classPath, Object... arguments) {
        String program = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        return command(List.of(program, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", classPath), arguments);
    }

    static String classPath() {
        return System.getProperty("java.class.path");
    }

    static Outcome run(ProcessBuilder command, String input) {
        try {
            return finish(command.start(), input);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Outcome finish(Process process, String input) throws IOException {
        process.getOutputStream().write(input.getBytes(StandardCharsets.UTF_8));
        process.getOutputStream().close();
        String text = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        return new Outcome(process.onExit().join().exitValue(), text);
    }

    static JsonValue json(String line) {
        return Json.parse(line, FileErrors.built("assetc's output", "JSON"));
    }

    static Neighbour neighbour(String line) {
        JsonValue json = json(line);
        Function<String, Double> number = key -> json.get(key).number();
        Function<String, Optional<String>> text =
                key -> json.get(key).optional(JsonValue::text).filter(value -> !value.isEmpty());
        List<Point> points = json.get("points").list(pair -> pair.list(JsonValue::number)).stream()
                .map(pair -> new Point(pair.get(0), pair.get(1))).toList();
        Rect bounds = new Rect(number.apply("min_x"), number.apply("min_y"), number.apply("max_x"),
                number.apply("max_y"));
        WorldObject object = new WorldObject(Long.parseLong(json.get("id").text()), text.apply("sprite"),
                number.apply("x"), number.apply("y"), bounds, number.apply("rotation"), number.apply("scale_x"),
                number.apply("scale_y"), json.get("flip_x").bool(), json.get("flip_y").bool(),
                Shape.valueOf(json.get("shape").text().toUpperCase(Locale.ROOT)), text.apply("layer"),
                text.apply("source"),
                new Details(text.apply("name").orElse(""), points, json.get("properties").map(JsonValue::value)));
        return new Neighbour(object, json.get("distance").optional(JsonValue::number).orElse(0.0));
    }

    private static ProcessBuilder command(List<String> program, Object[] arguments) {
        return new ProcessBuilder(Stream.concat(program.stream(), Stream.of(arguments).map(Object::toString))
                .toArray(String[]::new)).redirectErrorStream(true);
    }
}
