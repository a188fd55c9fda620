/** A program that holds data, and answers requests that read and change it. */
interface Service {
    /** Answers one request. The result depends on the work, so that none of it can be left out. */
    long serve() throws Exception;
}
