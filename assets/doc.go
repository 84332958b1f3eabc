// Package assets holds the files that Boxfall embeds. It is for Boxfall's own
// use, and what the files hold changes from one release to the next.
package assets
