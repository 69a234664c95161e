/** JSON over HTTP with a token or OAuth2, for the REST and Unity clients. It knows neither API. */
package org.apache.xtable.engine.catalog.http;
