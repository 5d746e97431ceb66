package python

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"

	embedded "github.com/scant-sql/scant/python"
)

// A process is a running interpreter, with all the processes that it starts.
//
// It gets three pipes beyond the standard ones, so nothing that it prints can be
// taken for a message: requests (descriptor 3), replies (4) and a lifeline (5).
// Nothing is written to the lifeline. It closes when Scant ends, however that
// happens, and the worker has arranged to die of it. Descriptor 6 is its shared memory, if any.
type process struct {
	cmd      *exec.Cmd
	requests *os.File
	replies  *os.File
	lifeline *os.File
	shared   *sharedMemory

	ended  atomic.Bool   // it was killed or has exited
	reaped chan struct{} // closed once cmd.ProcessState is set
}

func startProcess(interpreter string) (*process, error) {
	theirRequests, requests, err1 := os.Pipe()
	replies, theirReplies, err2 := socketPipe()
	theirLifeline, lifeline, err3 := os.Pipe()
	defer closeAll(theirRequests, theirReplies, theirLifeline)
	if err := errors.Join(err1, err2, err3); err != nil {
		closeAll(requests, replies, lifeline)
		return nil, fmt.Errorf("start Python: %w", err)
	}

	cmd := exec.Command(interpreter, "-u", "-c", embedded.Bootstrap)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	cmd.ExtraFiles = []*os.File{theirRequests, theirReplies, theirLifeline}
	shared, theirShared := newSharedMemory()
	if shared != nil {
		defer closeAll(theirShared)
		cmd.ExtraFiles = append(cmd.ExtraFiles, theirShared)
	}
	// A session of its own keeps the terminal's Ctrl-C away from the worker, and
	// makes one group of it and its children.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		shared.release()
		closeAll(requests, replies, lifeline)
		return nil, fmt.Errorf("start Python: %w: install Python 3.10 or later and run "+
			"`python3 -m pip install pyarrow`, or set SCANT_PYTHON to an interpreter that has it", err)
	}

	p := &process{cmd: cmd, requests: requests, replies: replies, lifeline: lifeline, shared: shared, reaped: make(chan struct{})}
	go p.reap()
	return p, nil
}

// reap waits for the exit. It closes the pipes itself, because a child of the
// worker may be holding their other ends open.
func (p *process) reap() {
	_ = p.cmd.Wait() // ProcessState has the outcome.
	p.killGroup()
	closeAll(p.requests, p.replies, p.lifeline)
	p.shared.release()
	close(p.reaped)
}

// kill returns when the process is gone. It may be called at any time, and again.
func (p *process) kill() {
	p.killGroup()
	<-p.reaped
}

// isRunning also asks the system, as the goroutine that reaps may lag behind.
func (p *process) isRunning() bool {
	return !p.ended.Load() && p.cmd.Process.Signal(syscall.Signal(0)) == nil
}

func (p *process) killGroup() {
	if !p.ended.Swap(true) {
		_ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL) // It fails only if all are gone.
	}
}

func closeAll(pipes ...*os.File) {
	for _, pipe := range pipes {
		_ = pipe.Close() // A pipe has nothing to flush.
	}
}

// socketPipe is os.Pipe made of sockets, which move large batches with less work in the kernel.
func socketPipe() (r, w *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	_ = syscall.SetsockoptInt(ends[1], syscall.SOL_SOCKET, syscall.SO_SNDBUF, 256<<10) // Any size works.
	// Closing a file wakes its reader only if it does not block.
	err = syscall.SetNonblock(ends[0], true)
	return os.NewFile(uintptr(ends[0]), "replies"), os.NewFile(uintptr(ends[1]), "replies"), err
}
