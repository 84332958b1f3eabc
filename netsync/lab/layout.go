package lab

import "github.com/boxfall/boxfall/netsync/lab/picture"

// A panel is what the lab shows besides the clients' arenas.
type panel uint8

const (
	timelines panel = iota
	graphs
	sliders // these two are always in view, unless the layout is compact
	server
	explained // the timelines, while a rollback is being stepped through
)

const serverPane = 2 // after the two sides

// A layout has a place for each part of the lab, or an empty one.
type layout struct {
	compact                    bool
	caption, controls, monitor picture.Rect
	panes                      [3]struct{ head, arena, instrument picture.Rect }
}

const gap = 6

// arrange always puts the clients side by side, so that a caption can say left and right.
// A large window has the caption, the server and the controls above them. A small one has
// the caption, and room for one panel at a time.
func arrange(area picture.Rect, aspect float64, p panel, touch, bare bool) (l layout) {
	area = area.Pad(gap/2, gap/2)
	head := 32.0
	if touch {
		head = 42
	}
	if bare {
		l.panes[serverPane].arena = fit(area.CutTop(area.H/2).Inset(gap/2), aspect)
		l.clients(area, aspect, 0, 0)
		return l
	}
	if l.compact = area.W < 940 || area.H < 480; !l.compact {
		top := area.CutTop(min(max(area.H*0.27, 168), 230))
		if touch {
			top.H += area.CutTop(max(220-top.H, 0)).H
		}
		l.controls = top.CutRight(min(max(top.W*0.36, 440), 520)).Inset(gap)
		side := top.CutLeft(min((top.H-gap)*aspect+gap, top.W*0.4)).Inset(gap / 2)
		l.panes[serverPane].arena = fit(side, aspect)
		if l.caption = top.Inset(gap); p == graphs {
			l.caption, l.monitor = picture.Rect{}, top.Inset(gap/2)
		}
		l.clients(area, aspect, head, min(max(area.H*0.38, 128), 240))
		return l
	}

	// The caption's place goes to a panel that does not fit under the arenas.
	arenas := head + area.W/2/aspect
	words := min(max(62000/max(area.W, 1)-20, 92), 150, area.H*0.3)
	switch cramped := area.H-words-head < 220; {
	case area.W > 2.2*area.H:
		l.caption = area.CutLeft(min(area.W*0.38, 320)).Inset(gap)
	case cramped && p == graphs: // the arenas matter more than the words
	case cramped && p == timelines:
		l.caption = area.CutTop(52).Pad(gap, 1)
	default:
		l.caption = area.CutTop(words).Pad(gap, gap/2)
	}
	if p == sliders || p == server {
		place := l.caption
		if area.H < 300 && l.caption.H > 200 {
			l.caption = picture.Rect{}
			l.clients(area, aspect, head, min(max(area.H*0.4, 104), 150))
		} else {
			if area.H-arenas < 180 {
				area.Y, area.H, l.caption = l.caption.Y, area.Y+area.H-l.caption.Y, picture.Rect{}
			}
			l.clients(area.CutTop(min(arenas, area.H*0.6)), aspect, head, 0)
			place = area.Inset(gap)
		}
		switch {
		case p == sliders:
			l.controls = place
		case place.W > 2*place.H:
			l.panes[serverPane].arena, l.monitor = fit(place.CutLeft(place.W/2), aspect), place
		default:
			l.panes[serverPane].arena, l.monitor = fit(place.CutTop(place.H/2), aspect), place
		}
		return l
	}
	if area.H-arenas < 200 {
		l.clients(area, aspect, head, min(max(area.H-arenas, 104), area.H/2))
		return l
	}
	// An upright screen has room to give each timeline its whole width.
	l.clients(area.CutTop(arenas), aspect, head, 0)
	each := min(area.H/2, 260)
	for _, seat := range sides {
		l.panes[seat].instrument = area.CutTop(each).Inset(gap / 2)
	}
	return l
}

// clients divides an area between the two. Each instrument gets what its arena leaves.
func (l *layout) clients(area picture.Rect, aspect, head, instrument float64) {
	half := area.W / 2
	for _, seat := range sides {
		column, p := area.CutLeft(half).Pad(gap/2, 0), &l.panes[seat]
		p.head = column.CutTop(head).Pad(0, 3)
		p.arena = column.CutTop(max(min(column.W/aspect, column.H-instrument), 0))
		if instrument > 0 {
			column.CutTop(gap / 2)
			p.instrument = column
		}
	}
}

// fit returns the largest rectangle of an aspect in the middle of an area.
func fit(area picture.Rect, aspect float64) picture.Rect {
	w := max(min(area.W, area.H*aspect), 0)
	return picture.Around(area.Center(), w, w/aspect)
}
