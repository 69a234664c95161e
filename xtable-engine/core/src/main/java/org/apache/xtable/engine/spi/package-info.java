/**
 * What a format implements, as a source and as a target, and the cursor that ties the two. It uses
 * the model, storage and Parquet footers, and knows no format.
 */
package org.apache.xtable.engine.spi;
