package congestion

import "time"

// HasRoom reports whether some bytes that may be dropped can go now, counted as
// state. They leave the bucket too full to raise the pressure.
func (c *Controller) HasRoom(bytes int, now time.Time) bool {
	return c.Allows(now) && c.Pressure == 0 && c.debt+float64(bytes) <= 0.25*burst*c.rate()
}
