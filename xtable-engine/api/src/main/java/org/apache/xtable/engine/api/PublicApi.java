package org.apache.xtable.engine.api;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks what users' programs may rely on. On a type, it covers the public methods and constants. On
 * a method or a constructor, it covers that member and the name of its class. All else is internal,
 * even if Java calls it public.
 *
 * <p>The build fails if something that the last release marked is removed or changed.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.CONSTRUCTOR, ElementType.METHOD})
public @interface PublicApi {}
