//go:build unix

package server

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/boxfall/boxfall/game/internal/client/session"
	"github.com/boxfall/boxfall/game/internal/rules"
	"github.com/boxfall/boxfall/game/internal/server/store"
)

const databasePassword = "hunter2"

// A database is a real PostgreSQL on loopback.
type database struct {
	t              *testing.T
	bin, dir, port string
	owner          *syscall.Credential
	running        *exec.Cmd
}

func startDatabase(t *testing.T) *database {
	t.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, path)
	}
	if len(found) == 0 && os.Getenv("CI") == "true" {
		t.Fatal("PostgreSQL is not installed")
	} else if len(found) == 0 {
		t.Skip("PostgreSQL is not installed")
	}
	dir, err := os.MkdirTemp("", "boxfall-postgres") //nolint:usetesting // another user cannot enter the test's own
	must(t, err)
	d := &database{t: t, bin: filepath.Dir(found[0]), dir: dir}
	t.Cleanup(func() { d.stop(); must(t, os.RemoveAll(dir)) })
	if os.Geteuid() == 0 { // it refuses to run as root
		nobody, err := user.Lookup("nobody")
		must(t, err)
		id, _ := strconv.Atoi(nobody.Uid)
		d.owner = &syscall.Credential{Uid: uint32(id), Gid: uint32(id)}
		must(t, os.Chown(dir, id, id))
	}
	must(t, os.WriteFile(filepath.Join(dir, "password"), []byte(databasePassword), 0o644))
	if out, err := d.command("initdb", "-D", "data", "-U", "boxfall", "--pwfile=password", "--auth=scram-sha-256", "--no-sync", "--no-locale", "-E", "UTF8").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v: %s", err, out)
	}
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	_, d.port, _ = net.SplitHostPort(free.Addr().String())
	must(t, free.Close())
	d.start()
	return d
}

func (d *database) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(d.bin, name), args...) //nolint:noctx // stop ends it, with its children
	cmd.Dir, cmd.SysProcAttr = d.dir, &syscall.SysProcAttr{Credential: d.owner}
	return cmd
}

func (d *database) address() string {
	return "postgres://boxfall:" + databasePassword + "@127.0.0.1:" + d.port + "/postgres"
}

func (d *database) start() {
	d.running = d.command("postgres", "-D", "data", "-h", "127.0.0.1", "-p", d.port, "-k", "", "-F")
	must(d.t, d.running.Start())
	(&stage{t: d.t}).await("the database", func() bool {
		world, err := store.Open(d.address())
		return err == nil && world.Close() == nil
	})
}

func (d *database) stop() {
	if d.running != nil {
		must(d.t, d.running.Process.Signal(syscall.SIGINT))
		must(d.t, d.running.Wait())
		d.running = nil
	}
}

// asServer, set in the environment to a world, makes the test binary a server that can be killed.
const asServer = "BOXFALL_TEST_WORLD"

func init() {
	if world := os.Getenv(asServer); world != "" {
		s, err := Start(Config{Addr: "127.0.0.1:0", Settings: rules.Settings{Scene: rules.Rain, Width: rules.DefaultWidth}, World: world})
		if err != nil {
			panic(err)
		}
		fmt.Println(s.Addr())
		_, _ = os.Stdin.Read(make([]byte, 1)) // until the test ends, however it does
		os.Exit(0)
	}
}

func startProcess(t *testing.T, world string) (cmd *exec.Cmd, addr string) {
	t.Helper()
	cmd = exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(os.Environ(), asServer+"="+world)
	_, err := cmd.StdinPipe()
	must(t, err)
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context kills it
	addr, err = bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	return cmd, strings.TrimSpace(addr)
}

func TestARoomFailsOverBehindNginxWithItsBuild(t *testing.T) {
	t.Parallel()
	world := startDatabase(t).address()
	doomed, addr := startProcess(t, world)
	s := start(t, Config{World: world})
	front := "https://" + startNginx(t, s, addr, s.Addr(), true)

	// Wherever nginx looks first, it finds a room with the server that holds it.
	var builders []*client
	for i := range 6 {
		room := fmt.Sprint("/room-", i)
		first := s.joinAt(addr + room)
		s.build(first, rules.Cell{X: int16(i), Y: 10})
		second := s.joinAt(front + room)
		s.await("the two to meet", func() bool { return len(second.frame().Hands) == 2 })
		first.Close()
		builders = append(builders, second)
	}
	s.refuses("room-0", rules.Hello{}, "another server holds this room")

	must(t, doomed.Process.Kill())
	for i, c := range builders {
		s.await("the room to open on the other server", func() bool {
			return c.Status().Reconnects > 0 && c.is(session.Playing)() && c.frame().Block(rules.Cell{X: int16(i), Y: 10}) != nil
		})
		s.build(c, rules.Cell{X: int16(i), Y: 12})
	}
}

func TestWhileTheDatabaseIsAwayEditsAreRefusedAndPlayGoesOn(t *testing.T) {
	t.Parallel()
	d := startDatabase(t)
	if copied, err := store.Copy("store/testdata/world-v1.db", d.address()); err != nil || copied.Rooms != 8 {
		t.Fatalf("%+v, %v", copied, err)
	}
	s := start(t, Config{World: d.address()})
	c := s.join("den")
	s.build(c, rules.Cell{X: 1, Y: 10})

	d.stop()
	c.place(rules.Cell{X: 2, Y: 10})
	s.await("the refusal", c.noticed("cannot reach its database"))
	s.awaitTicks(c, 30)
	late := s.join("main")

	d.start()
	s.await("the room that opened meanwhile to get its build", func() bool { return len(late.frame().Blocks) == 2 })
	s.await("saving to resume", func() bool { return strings.Contains(s.logs.String(), `"saving again" room=den`) })
	s.awaitTicks(c, 30)
	s.build(c, rules.Cell{X: 3, Y: 10})
	if blocks := c.frame().Blocks; len(blocks) != 2 || c.Status().Reconnects != 0 {
		t.Errorf("den has %v, after %d reconnections", blocks, c.Status().Reconnects)
	}
	if strings.Contains(s.logs.String(), databasePassword) {
		t.Error("the password is in the log")
	}
}
