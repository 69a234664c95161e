/**
 * The heap budget that a driver's syncs share, and the collections that <em>spill</em>: {@link
 * SpillList}, {@link SpillMap}, {@link SpillSet} and {@link SpillSorter}. It uses only {@code
 * hold}.
 *
 * <p>Whatever grows with a table belongs in one of those. They share these rules:
 *
 * <ul>
 *   <li>Values are stored as bytes, by a {@link Codec}, so each read makes a new object.
 *   <li>The bytes stay on the heap while the {@link MemoryAccount} lends the room, and then move to
 *       a {@link TemporaryFile}. A small collection books nothing and costs next to nothing. One
 *       may take some 100 KB outside the budget, so use one for a table, not one for each folder.
 *   <li>They are thread-safe, and hold no lock while a caller's action runs.
 *   <li>{@code close} gives back heap and disk at once. The end of the sync does so too, for those
 *       that spilled. One that did not may be remembered for the next sync, which asks {@code
 *       isClosed} before it uses it.
 *   <li>A full disk fails the sync with a {@code CannotSyncException}.
 * </ul>
 */
package org.apache.xtable.engine.memory;
