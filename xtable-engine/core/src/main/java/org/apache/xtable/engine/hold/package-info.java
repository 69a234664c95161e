/**
 * Why a mirror is held, and the advice and statements that end the hold. It uses only the model.
 */
package org.apache.xtable.engine.hold;
