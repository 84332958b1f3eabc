package netsync

// Drain stops a client decoding, as [ClientConfig.Drain] does from the start. Its
// objects stay as they are and it may still send, so a load test can play with many
// clients that cost little.
func (c *Client) Drain() { c.config.Drain = true }
