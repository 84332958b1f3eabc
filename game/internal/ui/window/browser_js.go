package window

// save is nil, since a browser downloads what is saved.
var save func(label, extension string, data []byte) (string, error)

const localAdvice = "This address works only on this machine. Start the server with --addr :7420, and open the address that it prints for others."
