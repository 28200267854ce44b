;;; Festoon as Festival's front end. Load the file that `festoon festival-plugin` prints, which sets
;;; festoon_command and then loads this one. voice_festoon loads modules.scm.
;;;
;;; One Festoon process serves each Festival process, over two FIFOs in a private directory. Texts
;;; and paths are passed in files and environment variables, and replies are read but never
;;; evaluated, so that no text runs as Scheme or as shell.

(require 'hts)

(defvar festoon_directory nil)
(defvar festoon_requests nil)
(defvar festoon_replies nil)
(defvar festoon_process_id nil)  ; of the Festival process that opened the FIFOs
(defvar festoon_parent_directory nil)  ; in server mode, that of the listening process
(defvar festoon_parent_requests nil)  ; kept open, so that the forking server outlives its worker
(defvar festoon_voice nil)  ; the name or path that selects the current voice again
(defvar festoon_server_voice nil)  ; the same, if the server has loaded that voice
(defvar festoon_htsvoice nil)
(defvar festoon_pending_voice nil)  ; the Festival voice that voice_festoon is selecting
(defvar festoon_sent_lexicon nil)  ; the lexicon whose addenda the server has cached
(defvar festoon_stock_entries nil)
(defvar festoon_original_tts_file tts_file)
(defvar festoon_original_add_entry lex.add.entry)

;;; The connection

(define (festoon_get_path name)
  (path-append festoon_directory name))

(define (festoon_raise_error message)
  "(festoon_raise_error MESSAGE)
Raise an error. A script such as text2wave would still exit with status 0, so exit with 1 there."
  (if (symbol-bound? 'argv)
      (begin
        (format stderr "Festoon: %s\n" message)
        (exit 1))
      (error (string-append "Festoon: " message))))

(define (festoon_connect directory start)
  "(festoon_connect DIRECTORY START)
Create DIRECTORY with its FIFOs, and call START to make a server open them."
  (set! festoon_requests nil)
  (set! festoon_directory directory)
  (set! festoon_process_id (getpid))
  (setenv "FESTOON_DIRECTORY" directory)
  (system "mkdir -m 700 \"$FESTOON_DIRECTORY\" && cd \"$FESTOON_DIRECTORY\" && mkfifo requests replies && : > ready")
  (if (not (probe_file (festoon_get_path "ready")))
      (festoon_raise_error (string-append "cannot create the directory " directory)))
  (start)
  ;; Open for reading too, so that writing to a server that has exited raises no SIGPIPE.
  (set! festoon_requests (fopen (festoon_get_path "requests") "r+"))
  (set! festoon_replies (fopen (festoon_get_path "replies") "r")))

(define (festoon_start_server)
  (setenv "FESTOON_COMMAND" festoon_command)
  ;; The shell opens the FIFOs, so a server that fails to start gives an end of file, not a hang.
  (system "(sh -c \"$FESTOON_COMMAND\" < \"$FESTOON_DIRECTORY/requests\" > \"$FESTOON_DIRECTORY/replies\"; rm -rf \"$FESTOON_DIRECTORY\") > /dev/null &"))

(define (festoon_fork_server)
  (set! festoon_parent_requests (fopen (path-append festoon_parent_directory "requests") "r+"))
  (festoon_write_line festoon_parent_requests (string-append "fork " (basename festoon_directory))))

(define (festoon_running?)
  ;; Any error in Festival closes its open files, and the server then exits.
  (and festoon_requests
       (not (string-matches (format nil "%l" festoon_requests) "#<FILE [^ ]* >"))
       (probe_file festoon_directory)))

(define (festoon_ensure_server)
  "(festoon_ensure_server)
Start the server unless it runs. In server mode Festival forks for each client, so fork it too."
  (let ((is_new_client (and festoon_process_id (not (equal? festoon_process_id (getpid))))))
    (if is_new_client (set! festoon_parent_directory festoon_directory))
    (if (or is_new_client (not (festoon_running?)))
        (let ((can_fork (and festoon_parent_directory (probe_file festoon_parent_directory)))
              (path (make_tmp_filename)))
          (set! festoon_sent_lexicon nil)
          (if can_fork
              (festoon_connect (path-append festoon_parent_directory (basename path))
                               festoon_fork_server)
              (festoon_connect path festoon_start_server))
          (if (and festoon_server_voice (not (and can_fork is_new_client)))
              (festoon_load_voice festoon_server_voice))))))

(define (festoon_write_line file line)
  (format file "%s\n" line)
  (fflush file))

(define (festoon_send_request request)
  "(festoon_send_request REQUEST)
Send the one-word REQUEST to the server, answer its lookups, and return the values in its reply."
  (let ((reply nil))
    (while request
      (festoon_write_line festoon_requests request)
      (set! reply (readfp festoon_replies))
      (set! request (and (consp reply)
                         (equal? (car reply) "lookup")
                         (festoon_write_addenda (cdr reply)))))
    (cond
     ((or (equal? reply (eof-val)) (not (consp reply)))
      (set! festoon_requests nil)
      (festoon_raise_error "the server process has exited"))
     ((equal? (car reply) "error")
      (festoon_raise_error (cadr reply)))
     (t (cdr reply)))))

(define (festoon_write_input text)
  (let ((file (fopen (festoon_get_path "input") "w")))
    (puts text file)
    (fclose file)))

(define (festoon_send_utterance request utt)
  (festoon_ensure_server)
  (utt.save utt (festoon_get_path "utterance"))
  (festoon_send_request request))

;;; Lexicon addenda

(define (lex.add.entry entry)
  "(lex.add.entry ENTRY)
Add ENTRY to the addenda of the current lexicon, and invalidate Festoon's cache of them."
  (set! festoon_sent_lexicon nil)
  (festoon_original_add_entry entry))

(define (festoon_list_stock_entries)
  "(festoon_list_stock_entries)
Return the addenda that ship with Festival. They do not override Festoon's pronunciations."
  (let ((add_entry lex.add.entry) (entries nil))
    (set! lex.add.entry (lambda (entry) (set! entries (cons entry entries))))
    (mapcar (lambda (name) (if (symbol-bound? name) ((symbol-value name))))
            '(cmulex_addenda mrpa_addenda))
    (set! lex.add.entry add_entry)
    entries))

(define (festoon_write_addenda words)
  "(festoon_write_addenda WORDS)
Write the user's addenda for WORDS, oldest first, and return the answer to the server's lookup."
  (let ((text ""))
    (mapcar
     (lambda (word)
       ;; Each lookup reads compiled entries anew, so only the addenda are the same objects twice.
       (mapcar (lambda (entry again)
                 (if (and (eq? entry again)
                          (car (cddr entry))
                          (not (member entry festoon_stock_entries)))
                     (set! text (string-append (format nil "(lex.add.entry '%l)\n" entry) text))))
               (lex.lookup_all word)
               (lex.lookup_all word)))
     words)
    (if (equal? text "")
        "none"
        (begin (festoon_write_input text) "found"))))

(define (festoon_prepare_analysis)
  (festoon_ensure_server)
  (let ((lexicon (lex.select (car (lex.list)))))  ; returns the name of the previous one
    (lex.select lexicon)
    (if (not (eq? lexicon festoon_sent_lexicon))
        (begin
          (set! festoon_stock_entries (festoon_list_stock_entries))
          (festoon_send_request "lexicon")
          (set! festoon_sent_lexicon lexicon)))))

;;; Voices

(define (tts_file file mode)
  "(tts_file FILE MODE)
Speak FILE: through Festoon while voice_festoon is selected, else as Festival does in MODE."
  (if festoon_voice
      (festoon_tts_file file)
      (festoon_original_tts_file file mode)))

(define (festoon_load_voice voice)
  "(festoon_load_voice VOICE)
Make the server load VOICE, and return its reference and a .htsvoice file."
  (festoon_write_input (string-append (pwd) "\n" voice))
  (festoon_send_request "voice"))

(define (festoon_describe_mismatch voice language)
  "(festoon_describe_mismatch VOICE LANGUAGE)
Return nil if the current phone set has every phone of LANGUAGE, else an error message for VOICE.
LANGUAGE is (NAME PHONE_SET PAUSE VOWELS CONSONANTS)."
  (let ((description (and (PhoneSet.list) (PhoneSet.description '(name phones)))) (missing nil))
    (mapcar (lambda (phone)
              (if (not (assoc_string phone (cadr (assoc 'phones description))))
                  (set! missing phone)))
            (cons (nth 2 language) (append (nth 3 language) (nth 4 language))))
    (and missing
         (format nil "voice %s has phone set %s, which lacks %s, but language %s has phone set %s"
                 voice (cadr (assoc 'name description)) missing (car language) (cadr language)))))

(define (festoon_select_phone_set language)
  "(festoon_select_phone_set LANGUAGE)
Select LANGUAGE's phone set and an empty lexicon, defining the phone set if Festival lacks it."
  (let ((name (intern (cadr language))) (library (string-append (cadr language) "_phones"))
        (classify (lambda (phones class) (mapcar (lambda (p) (list (intern p) class)) phones))))
    (cond
     ((member name (PhoneSet.list)))
     ((probe_file (path-append datadir (string-append library ".scm"))) (require library))
     (t (defPhoneSet_real name '((vc + -))
          (append (classify (nth 3 language) '+)
                  (classify (cons (nth 2 language) (nth 4 language)) '-)))
        (PhoneSet.silences (list (intern (nth 2 language))))))
    (Parameter.set 'PhoneSet name)
    (PhoneSet.select name)
    (set! guess_pos english_guess_pos)
    (set! postlex_rules_hooks nil)
    (if (member_string "festoon" (lex.list)) (lex.select "festoon") (lex.create "festoon"))))

(define (festoon_install_front_end)
  (let ((reset current_voice_reset) (method (Parameter.get 'Synth_Method)))
    (if (not (symbol-bound? 'festoon_utt_types))
        (load (car (festoon_send_request "modules"))))
    (set! UttTypes (append festoon_utt_types UttTypes))
    (set! current_voice_reset
          (lambda ()
            (mapcar (lambda (type) (set! UttTypes (remove type UttTypes))) festoon_utt_types)
            (Parameter.set 'Synth_Method method)
            (set! festoon_voice nil)
            (set! festoon_server_voice nil)
            (if reset (reset))))))

(define (festoon_activate_voice name reply)
  "(festoon_activate_voice NAME REPLY)
Use Festoon's front end. REPLY is from festoon_load_voice, or nil to keep the synthesis method."
  (if (not festoon_voice) (festoon_install_front_end))
  (if (not (lex.list)) (lex.create "festoon"))
  (set! festoon_voice name)
  (set! festoon_server_voice (car reply))
  (set! festoon_htsvoice (cadr reply))
  (if reply
      (let ((params (remove (assoc_string "-m" hts_engine_params) hts_engine_params)))
        (Parameter.set 'Synth_Method 'Festoon)
        (set! hts_engine_params (cons (list "-m" festoon_htsvoice) params))))
  ;; Festival reloads an HTS model only when this name changes. voice.select accepts it too.
  (set! current-voice (intern (string-append "festoon:" (or festoon_server_voice name))))
  (set-symbol-value! (intern (string-append "voice_" current-voice))
                     (lambda ()
                       (voice_festoon name)
                       (if (equal? festoon_server_voice (car reply))
                           current-voice
                           (voice_festoon (car reply)))))
  current-voice)

(define (festoon_get_selected_model)
  (and (or festoon_server_voice (equal? (format nil "%l" (Parameter.get 'Synth_Method)) "HTS"))
       (get_param "-m" hts_engine_params nil)))

(define (festoon_voice_function? name)
  (let ((symbol (intern (string-append "voice_" name))))
    (and (not (member_string name '(festoon reset)))
         (symbol-bound? symbol)
         (eq? (typeof (symbol-value symbol)) 'closure))))

(define (festoon_adopt_voice name language previous)
  "(festoon_adopt_voice NAME LANGUAGE PREVIOUS)
Speak through the selected voice NAME. If its phone set is not LANGUAGE's, select PREVIOUS."
  (let ((mismatch (festoon_describe_mismatch name language)) (model (festoon_get_selected_model)))
    (if mismatch
        (begin
          (if (and previous (festoon_voice_function? previous)) (voice.select previous))
          (festoon_raise_error mismatch)))
    (let ((reply (and model (festoon_load_voice model))))
      (festoon_activate_voice
       (if (and (not festoon_voice) (festoon_voice_function? name)) name (car reply))
       reply))))

(define (voice_festoon . arguments)
  "(voice_festoon [VOICE])
Speak Festoon's analysis through VOICE: the name of a Festival voice or of one of Festoon's, or a
voice file. Without VOICE, use the selected HTS voice with its settings, or else Festoon's slt."
  (Parameter.def 'Synth_Method 'None)  ; undefined until a voice is selected
  (festoon_ensure_server)
  (let ((name (if arguments (string-append (car arguments)) ""))
        (language (festoon_send_request "language"))
        (model (festoon_get_selected_model))
        (previous current-voice)
        (pending festoon_pending_voice))
    (set! festoon_pending_voice nil)
    (cond
     ((and (not arguments) festoon_voice (equal? model festoon_htsvoice)) current-voice)
     ((and (not arguments) model)
      (festoon_adopt_voice (string-append current-voice) language nil))
     ;; A user's voice_NAME may itself call (voice_festoon "NAME"), for the bank's voice.
     ((and (festoon_voice_function? name) (not (equal? name pending)))
      (set! festoon_pending_voice name)
      (voice.select name)
      (set! festoon_pending_voice nil)
      (if festoon_voice current-voice (festoon_adopt_voice name language previous)))
     (t (let ((reply (festoon_load_voice name)))
          (voice_reset)
          (set! hts_engine_params nil)
          (if (festoon_describe_mismatch name language) (festoon_select_phone_set language))
          (festoon_activate_voice (car reply) reply))))))

(provide 'festoon)
