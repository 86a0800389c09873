package assetc;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Collects the tokens of Jackson's parser into maps, lists, strings, longs, doubles, booleans and nulls. */
final class Json {
    private static final int MAX_DEPTH = 128;
    /** Most names in an index are sprite ids that appear once, so a table of shared names would not help. */
    private static final JsonFactory FACTORY =
            JsonFactory.builder().disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES).build();

    private final JsonParser parser;
    private final FileErrors errors;

    private Json(JsonParser parser, FileErrors errors) {
        this.parser = parser;
        this.errors = errors;
    }

    static JsonValue parse(String text, FileErrors errors) {
        try (JsonParser parser = FACTORY.createParser(text)) {
            return new JsonValue(new Json(parser, errors).readDocument(), "", errors);
        } catch (IOException e) {
            throw errors.io(e);
        }
    }

    private Object readDocument() {
        try {
            if (parser.nextToken() == null) {
                throw expected("a value");
            }
            Object value = readValue(0);
            if (parser.nextToken() != null) {
                throw expected("the end of the file");
            }
            return value;
        } catch (IOException e) {
            // The text is in memory, so this is a syntax error. Jackson's message is about its own settings.
            AssetException error = expected("valid JSON");
            error.addSuppressed(e);
            throw error;
        }
    }

    private Object readValue(int depth) throws IOException {
        if (depth > MAX_DEPTH) {
            throw expected("at most " + MAX_DEPTH + " levels of nesting");
        }
        return switch (parser.currentToken()) {
            case START_OBJECT -> readObject(depth + 1);
            case START_ARRAY -> readArray(depth + 1);
            case VALUE_STRING -> readString();
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> readNumber();
            case VALUE_TRUE -> Boolean.TRUE;
            case VALUE_FALSE -> Boolean.FALSE;
            case VALUE_NULL -> null;
            default -> throw expected("a value");
        };
    }

    private Map<String, Object> readObject(int depth) throws IOException {
        Map<String, Object> members = new LinkedHashMap<>();
        while (parser.nextToken() != JsonToken.END_OBJECT) {
            String name = readString();
            if (members.containsKey(name)) {
                throw expected("only one `" + name + "`");
            }
            parser.nextToken();
            members.put(name, readValue(depth));
        }
        return members;
    }

    private List<Object> readArray(int depth) throws IOException {
        List<Object> items = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            items.add(readValue(depth));
        }
        return items;
    }

    private String readString() throws IOException {
        String text = parser.getText();
        if (!Text.isValidUnicode(text)) {
            throw expected("text with no unpaired surrogate");
        }
        return text;
    }

    /** Converts the text here, because Jackson 2.14 can report a long with 19 digits as a BigInteger. */
    private Object readNumber() throws IOException {
        String text = parser.getText();
        if (parser.currentToken() == JsonToken.VALUE_NUMBER_FLOAT) {
            return Double.valueOf(text);
        }
        try {
            return Long.valueOf(text);
        } catch (NumberFormatException tooLarge) {
            return Double.valueOf(text);
        }
    }

    private AssetException expected(String what) {
        JsonLocation location = parser.currentLocation();
        return errors.damaged("expected " + what + " on line " + location.getLineNr() + ", column "
                + location.getColumnNr());
    }
}
