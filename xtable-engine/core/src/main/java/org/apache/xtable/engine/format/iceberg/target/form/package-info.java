/**
 * The schema, name mapping and partition specs that a mirror takes, and what Iceberg's readers then
 * make of each file.
 */
package org.apache.xtable.engine.format.iceberg.target.form;
