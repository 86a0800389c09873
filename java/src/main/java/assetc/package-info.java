/**
 * Reads assetc's output, and saves a game's changes to its worlds.
 *
 * <p>Start with {@link assetc.Index}, {@link assetc.World}, {@link assetc.Save} and {@link assetc.View}. File errors
 * throw {@link assetc.AssetException}. No method returns null, and none accepts null unless it says so.
 */
package assetc;
