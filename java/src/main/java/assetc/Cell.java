package assetc;

/** A tile or an IntGrid value, in its cell. Rows are counted down the screen, as in the editor. */
public record Cell(int column, int row, Tile tile) {
}
