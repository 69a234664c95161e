/**
 * What a mirror's folder holds and its commits record. Of the Hudi packages it imports only {@code
 * table}.
 */
package org.apache.xtable.engine.format.hudi.target.state;
