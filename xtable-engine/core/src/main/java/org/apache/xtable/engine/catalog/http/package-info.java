/**
 * JSON over HTTP, with retries and OAuth2, for the Glue, REST and Unity clients. It knows no API.
 */
package org.apache.xtable.engine.catalog.http;
