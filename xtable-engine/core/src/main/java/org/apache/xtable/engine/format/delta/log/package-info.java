/**
 * A Delta log in storage: its files, its versions and their live files, and how it spells paths,
 * types and values. Of Delta's packages it may use only {@code log.action}.
 */
package org.apache.xtable.engine.format.delta.log;
