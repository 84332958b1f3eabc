//go:build !js

package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/boxfall/boxfall/game/internal/rules"
)

const (
	patience  = 5 * time.Second // for the database to answer
	heartbeat = time.Second / 2
)

// setUp runs on each connection. A server that hangs or is cut off loses its
// session, and so its rooms, after the idle timeout.
const setUp = `
	SET idle_session_timeout = '10s';
	SET synchronous_commit = on;
	SELECT pg_advisory_xact_lock(7420, 0);
	DO $$ BEGIN IF to_regclass('boxfall_world') IS NULL THEN
		CREATE TABLE boxfall_rooms (name text PRIMARY KEY, record bytea NOT NULL);
		CREATE TABLE boxfall_world (version integer NOT NULL);
		INSERT INTO boxfall_world VALUES (2);
	END IF; END $$`

// A postgres is a world in a database. A server holds a room by an advisory lock,
// and writes on the very connection that has the lock. So one that has lost a room
// cannot write to it, and one that is killed gives up its rooms at once.
type postgres struct {
	config  *pgx.ConnConfig
	closing context.Context
	stop    context.CancelFunc
	watcher sync.WaitGroup

	mu    sync.Mutex
	conn  *pgx.Conn
	holds map[string]hold
}

type hold struct {
	lockedOn *pgx.Conn
	// The database has one of these records, unless another server has written. They
	// differ after a write that was never answered.
	known, attempted []byte
}

func openPostgres(address string) (Store, error) {
	config, err := parseAddress(address)
	if err != nil {
		return nil, err
	}
	p := &postgres{config: config, holds: map[string]hold{}}
	p.closing, p.stop = context.WithCancel(context.Background())
	if p.conn, err = p.connect(); err != nil {
		p.stop()
		return nil, fmt.Errorf("cannot use the world's database: %w", err)
	}
	p.watcher.Go(p.watch)
	return p, nil
}

// parseAddress quotes nothing, since in a malformed address any part may be the password.
func parseAddress(address string) (*pgx.ConnConfig, error) {
	_, rest, _ := strings.Cut(strings.TrimSpace(address), "://")
	end := strings.IndexAny(rest, "/?#")
	ambiguous := strings.Count(rest, "@") > 1 || end >= 0 && strings.Contains(rest[end:], "@")
	config, err := pgx.ParseConfig("postgres://" + rest)
	if err != nil || ambiguous {
		return nil, errors.New("cannot read the database's address, or a file that it names: write " +
			"postgres://USER:PASSWORD@HOST:PORT/DATABASE, with any of @ / ? # % in a value percent-encoded, or set PGPASSWORD")
	}
	return config, nil
}

func (p *postgres) connect() (*pgx.Conn, error) {
	ctx, cancel := context.WithTimeout(p.closing, patience)
	defer cancel()
	conn, err := pgx.ConnectConfig(ctx, p.config)
	if err != nil {
		return nil, err
	}
	found := 0
	if _, err = conn.Exec(ctx, setUp); err == nil {
		err = conn.QueryRow(ctx, `SELECT version FROM boxfall_world`).Scan(&found)
	}
	if err == nil && found > version {
		err = newer(found)
	}
	if err != nil {
		_ = conn.Close(ctx)
		return nil, err
	}
	return conn, nil
}

// watch keeps the session alive, and replaces one that is lost.
func (p *postgres) watch() {
	for {
		select {
		case <-p.closing.Done():
			return
		case <-time.After(heartbeat):
		}
		if p.use(func(ctx context.Context) error { return p.conn.Ping(ctx) }) == nil {
			continue
		}
		if conn, err := p.connect(); err == nil {
			p.mu.Lock()
			_ = p.conn.Close(p.closing)
			p.conn = conn
			p.mu.Unlock()
		}
	}
}

// use runs queries on the connection. pgx closes it if they take too long.
func (p *postgres) use(queries func(context.Context) error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.conn.IsClosed() {
		return ErrAway
	}
	ctx, cancel := context.WithTimeout(p.closing, patience)
	defer cancel()
	err := queries(ctx)
	if err != nil && p.conn.IsClosed() {
		return fmt.Errorf("%w: %w", ErrAway, err)
	}
	return err
}

func lockKey(room string) int64 {
	sum := sha256.Sum256([]byte(room))
	return int64(binary.BigEndian.Uint64(sum[:]))
}

// lock takes a room on the present connection, and returns its record.
func (p *postgres) lock(ctx context.Context, room string) (record []byte, err error) {
	taken := false
	if err := p.conn.QueryRow(ctx, `SELECT pg_try_advisory_lock($1)`, lockKey(room)).Scan(&taken); err != nil {
		return nil, err
	}
	if !taken {
		return nil, ErrHeld
	}
	// A statement of its own, so that it sees the last write of whoever had the lock.
	err = p.conn.QueryRow(ctx, `SELECT (SELECT record FROM boxfall_rooms WHERE name = $1)`, room).Scan(&record)
	if err != nil {
		p.unlock(ctx, room)
	}
	return record, err
}

// unlock ends the session if it must, since that frees the lock too.
func (p *postgres) unlock(ctx context.Context, room string) {
	if _, err := p.conn.Exec(ctx, `SELECT pg_advisory_unlock($1)`, lockKey(room)); err != nil {
		_ = p.conn.Close(ctx)
	}
}

// relock takes a room again after a lost connection, if nobody else has had it.
func (p *postgres) relock(ctx context.Context, room string) error {
	h := p.holds[room]
	if h.lockedOn == p.conn {
		return nil
	}
	record, err := p.lock(ctx, room)
	if err != nil {
		return err
	}
	if !bytes.Equal(record, h.known) && !bytes.Equal(record, h.attempted) {
		p.unlock(ctx, room)
		return ErrHeld
	}
	p.holds[room] = hold{lockedOn: p.conn, known: record, attempted: record}
	return nil
}

func (p *postgres) Hold(room string) (saved rules.SavedRoom, err error) {
	err = p.use(func(ctx context.Context) error {
		record, err := p.lock(ctx, room)
		if err == nil {
			p.holds[room] = hold{lockedOn: p.conn, known: record, attempted: record}
			saved, _, err = decodeRecord(room, record)
		}
		return err
	})
	return saved, err
}

func (p *postgres) Check(room string) error {
	return p.use(func(ctx context.Context) error { return p.relock(ctx, room) })
}

func (p *postgres) Save(room string, saved rules.SavedRoom) error {
	record, err := encodeRecord(room, saved)
	if err != nil {
		return err
	}
	return p.use(func(ctx context.Context) error {
		if err := p.relock(ctx, room); err != nil {
			return err
		}
		known := p.holds[room].known
		err := p.write(ctx, room, record, known == nil)
		if err == nil {
			known = record
		}
		p.holds[room] = hold{lockedOn: p.conn, known: known, attempted: record}
		return err
	})
}

func (p *postgres) write(ctx context.Context, room string, record []byte, first bool) error {
	if record == nil {
		_, err := p.conn.Exec(ctx, `DELETE FROM boxfall_rooms WHERE name = $1`, room)
		return err
	}
	if first {
		count := 0
		if err := p.conn.QueryRow(ctx, `SELECT count(*) FROM boxfall_rooms`).Scan(&count); err != nil {
			return err
		}
		if count >= MaxRooms {
			return ErrTooManyRooms
		}
	}
	_, err := p.conn.Exec(ctx, `INSERT INTO boxfall_rooms VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET record = $2`, room, record)
	return err
}

func (p *postgres) Release(room string) {
	p.mu.Lock()
	h := p.holds[room]
	delete(p.holds, room)
	p.mu.Unlock()
	_ = p.use(func(ctx context.Context) error { // with no connection there is no lock
		if h.lockedOn == p.conn {
			p.unlock(ctx, room)
		}
		return nil
	})
}

func (p *postgres) HeldElsewhere(room string) (held bool) {
	// Looking takes no lock, which could turn away a server that is opening the room.
	const query = `SELECT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 1 AND pid <> pg_backend_pid()
		AND database = (SELECT oid FROM pg_database WHERE datname = current_database()) AND classid::bigint << 32 | objid::bigint = $1)`
	_ = p.use(func(ctx context.Context) error { // if nobody can tell, the room is played here
		if p.holds[room].lockedOn == p.conn {
			return nil
		}
		return p.conn.QueryRow(ctx, query, lockKey(room)).Scan(&held)
	})
	return held
}

func (p *postgres) Close() error {
	p.stop()
	p.watcher.Wait()
	p.mu.Lock()
	defer p.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_ = p.conn.Close(ctx) // every write has been answered, so a lost goodbye costs nothing
	return nil
}
